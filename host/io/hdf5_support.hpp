#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/io/items.hpp"
#include "host/io/libraries/hdf5.hpp"

namespace tilecl::detail::hdf5 {

/// Held around every use of the library, which is not always built for threads, and prints its errors.
class Turn {
 public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Owns an identifier of any kind. It may be destroyed without a Turn.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Throws "cannot <action> <name>", with the library's cause.
[[noreturn]] void refuse_call(const char* action, const std::string& name);

/// Nothing for a type that tilecl does not have.
std::optional<ItemFormat> format_of(hid_t type);

/// As h5py writes it.
Handle type_for(DType dtype);

std::string member_name(hid_t type, unsigned member);
/// Whether it is a compound of two members that are named as a real and an imaginary part.
bool is_complex_pair(hid_t type);

/// The names in a group; none if the path leads to something else.
std::vector<std::string> links_in(hid_t file, const std::string& group);

/// The paths of the datasets and of all other objects but groups, without a leading slash.
std::vector<std::string> leaves_in(hid_t file, std::size_t most);

}  // namespace tilecl::detail::hdf5
