#pragma once

#include <hdf5.h>

#include "host/io/libraries/stand_ins.hpp"

// clang-format off
#define TILECL_EACH_HDF5_SYMBOL(APPLY, S) \
  APPLY(S, H5Aexists) APPLY(S, H5Aget_num_attrs) APPLY(S, H5Aget_space) APPLY(S, H5Aopen) \
  APPLY(S, H5Aread) APPLY(S, H5Dcreate2) APPLY(S, H5Dget_create_plist) APPLY(S, H5Dget_offset) \
  APPLY(S, H5Dget_space) APPLY(S, H5Dget_storage_size) APPLY(S, H5Dget_type) APPLY(S, H5Dopen2) \
  APPLY(S, H5Dread) APPLY(S, H5Eget_auto2) APPLY(S, H5Eset_auto2) APPLY(S, H5Ewalk2) APPLY(S, H5Fcreate) \
  APPLY(S, H5Fflush) APPLY(S, H5Fget_name) APPLY(S, H5Fis_hdf5) APPLY(S, H5Fopen) APPLY(S, H5Idec_ref) \
  APPLY(S, H5Iget_type) APPLY(S, H5Ldelete) APPLY(S, H5Literate) APPLY(S, H5Lvisit) APPLY(S, H5Oopen) \
  APPLY(S, H5Pcreate) APPLY(S, H5Pget_chunk) APPLY(S, H5Pget_filter2) APPLY(S, H5Pget_layout) \
  APPLY(S, H5Pget_nfilters) APPLY(S, H5Pset_alloc_time) APPLY(S, H5Pset_char_encoding) \
  APPLY(S, H5Pset_chunk_cache) APPLY(S, H5Pset_create_intermediate_group) APPLY(S, H5Pset_elink_cb) \
  APPLY(S, H5Pset_fapl_stdio) APPLY(S, H5Pset_fill_time) APPLY(S, H5Pset_obj_track_times) \
  APPLY(S, H5Screate_simple) APPLY(S, H5Sget_simple_extent_dims) APPLY(S, H5Sget_simple_extent_ndims) \
  APPLY(S, H5Sget_simple_extent_npoints) APPLY(S, H5Sget_simple_extent_type) APPLY(S, H5Sselect_hyperslab) \
  APPLY(S, H5Tcopy) APPLY(S, H5Tcreate) APPLY(S, H5Tenum_create) APPLY(S, H5Tenum_insert) \
  APPLY(S, H5Tequal) APPLY(S, H5Tget_class) APPLY(S, H5Tget_ebias) APPLY(S, H5Tget_member_name) \
  APPLY(S, H5Tget_member_offset) APPLY(S, H5Tget_member_type) APPLY(S, H5Tget_nmembers) \
  APPLY(S, H5Tget_order) APPLY(S, H5Tget_size) APPLY(S, H5Tget_super) APPLY(S, H5Tinsert) \
  APPLY(S, H5Aget_type) APPLY(S, H5Tarray_create2) APPLY(S, H5Tget_array_dims2) \
  APPLY(S, H5Tget_array_ndims) APPLY(S, H5Tis_variable_str) APPLY(S, H5T_NATIVE_LDOUBLE_g) \
  APPLY(S, H5Tset_ebias) APPLY(S, H5Tset_fields) APPLY(S, H5Tset_size) \
  APPLY(S, H5Tset_order) APPLY(S, H5Zfilter_avail) APPLY(S, H5check_version) APPLY(S, H5free_memory) \
  APPLY(S, H5open) APPLY(S, H5E_SEEKERROR_g) APPLY(S, H5E_WRITEERROR_g) \
  APPLY(S, H5P_CLS_DATASET_ACCESS_ID_g) APPLY(S, H5P_CLS_DATASET_CREATE_ID_g) \
  APPLY(S, H5P_CLS_FILE_ACCESS_ID_g) APPLY(S, H5P_CLS_LINK_CREATE_ID_g) APPLY(S, H5T_IEEE_F32LE_g) \
  APPLY(S, H5T_IEEE_F64LE_g) APPLY(S, H5T_NATIVE_DOUBLE_g) APPLY(S, H5T_STD_I16LE_g) \
  APPLY(S, H5T_STD_I32LE_g) APPLY(S, H5T_STD_I64LE_g) APPLY(S, H5T_STD_I8LE_g) APPLY(S, H5T_STD_U16LE_g) \
  APPLY(S, H5T_STD_U32LE_g) APPLY(S, H5T_STD_U64LE_g) APPLY(S, H5T_STD_U8LE_g)
// clang-format on

namespace tilecl::detail {
// NOLINTNEXTLINE(readability-identifier-naming): the names are the library's.
TILECL_LIBRARY(Hdf5Symbols, "hdf5", "the library for HDF5 files", TILECL_EACH_HDF5_SYMBOL)
}  // namespace tilecl::detail
