#include <charconv>
#include <cmath>
#include <fstream>

#include "tests/support/support.hpp"

using namespace tilecl;
using namespace std::string_literals;
using support::check_error;
using support::context;
using support::Folder;

namespace {

std::string loaded(const std::string& content, const LoadOptions& options = {}, const char* name = "t.csv") {
  const Folder folder;
  return to_json(load(context(), folder.write(name, content), options));
}

void check_refused(const std::string& content, std::vector<std::string> words,
                   const LoadOptions& options = {}) {
  CAPTURE(content.substr(0, 100));
  words.emplace_back("t.csv");
  check_error([&] { loaded(content, options); }, words);
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

TEST_CASE("one table, as people save it") {
  for (const std::string content : {
           "1.5,2\n3,-4.25",
           "a,b\r\n1.5,2\r\n3,-4.25\r\n",
           "a,b\r1.5,2\r\r3,-4.25\r",
           "a,b\r\r\n1.5,2\r\r\n3,-4.25\r\r\n",
           "\uFEFF1,5;2\n3;-4,25\n;\n",
           "a\tb\n1,5\t2\n3\t\u22124,25\n",
           "a,b\n\"1,5\",2\n3,\"-4,25\"\n",
           "\"a\",\"b\"\n\"1.5\",\"2\"\n\"3\",\" -4.25\"\n\"\",\"\"\n",
           "    a    b\n  1.5 \t +2\n   3.  -0.425D+01\n",
           "1,5 2\n3 -4,25\n",
           "a, b,\n1.5, 2,\n   \n3, -4.25,\n",
           "sep=|\na|b\n1.5|2\n3|-4.25\n",
           "Run 7, of 2026, again\n\na,b\n1.5,2\n3,-4.25\n",
           "Report,\n,\na,b\n1.5,2\n3,-4.25\n",
           "Date,2026-01-02\nRuns,2\n\na,b\n1.5,2\n3,-4.25\n",
           "# it's a \"comment,\n#another\n1.5,2\n#9,9\n3,-4.25\n# end",
           "a,b\nmm,kg\n1.5,2\n3,-4.25\n",
           "name,a,note,b\n#ff0000,1.5,\"x,\n\"\"y\"\"\",2\n5\" disk,3,,-4.25\n",
           "a\tb\nfirst\t1.5\t2\nsecond\t3\t-4.25\n",
           "colour,a,b\n#ff0000,1.5,2\n#00ff00,3,-4.25\n",
           "#by me, today\nname,a,b\nx,1.5,2\ny,3,-4.25\n",
           "Report,,\nx,1.5,2\ny,3,-4.25\n",
           "day a b\n01.02.2024 1,5 2\n02.02.2024 3,0 -4,25\n",
           ",0,1\nx,1.5,2\ny,3,-4.25\n",
           "sample,Na,K\n,mg,\nx,1.5,2\ny,3,-4.25\n",
           "place,a,b\n12 Main St,1.5,2\n14 Main St,3,-4.25\n",
       }) {
    CAPTURE(content);
    CHECK(loaded(content) == "[[1.5, 2.0], [3.0, -4.25]]");
  }
  CHECK(loaded("\xFF\xFE"
               "1\0,\0"
               "2\0\r\0\n\0"s,
               {.encoding = "utf-16"}) == "[[1.0, 2.0]]");
  CHECK(loaded("a;b\n1 234,5;2\n") == "[[1234.5, 2.0]]");
  CHECK(loaded("a;b\n1.234,5;1\u00A0000\n") == "[[1234.5, 1000.0]]");
  CHECK(loaded("a,b\n\"1,234.5\",\"1,000\"\n") == "[[1234.5, 1000.0]]");
  CHECK(loaded("a,b\n,NA\n#N/A,1\nn/a,inf\n") == R"([["nan", "nan"], ["nan", 1.0], ["nan", "inf"]])");
  CHECK(loaded("x\n1,5\n2\n3\n") == "[[1.5], [2.0], [3.0]]");
  CHECK(loaded("x\n1\n\"\"\n\n") == R"([[1.0], ["nan"]])");
  CHECK(loaded("a,b\n") == "[]");
}

TEST_CASE("columns by name or index") {
  const std::string content = "Id,Body Mass ,2020\nx,1,2\ny,3,4\n";
  CHECK(loaded(content, {.column = "body_mass"}) == "[1.0, 3.0]");
  CHECK(loaded(content, {.columns = {"2020", -2}}) == "[[2.0, 1.0], [4.0, 3.0]]");
  CHECK(loaded("# t v\n1 2\n", {.column = "v"}, "t.txt") == "[2.0]");
  CHECK(loaded("5 6 7\nnot, a \"table\n1 2\n", {.skip_rows = 2}) == "[[1.0, 2.0]]");
  check_refused(content, {"no column 'body_mas'", "did you mean"}, {.column = "body_mas"});
  check_refused("1,2,3\n", {"3 columns", "index 3"}, {.column = 3});
  check_refused(content, {"line 2", "'x'", "category"}, {.column = "id"});
  check_refused("a,a\n1,2\n", {"2 columns named 'a'"}, {.column = "a"});
  check_refused("1,2\n", {"no header"}, {.column = "a"});
}

TEST_CASE("an integer type parses exactly") {
  CHECK(loaded("9007199254740993,-1e3,12.0\n", {DType::int64}) == "[[9007199254740993, -1000, 12]]");
  CHECK(loaded("a,b\nTRUE,0\nfalse,1\n", {DType::boolean}) == "[[true, false], [false, true]]");
  check_refused("1\n2.5\n", {"line 2", "int32", "2.5"}, {DType::int32});
  check_refused("1\n256\n", {"line 2", "uint8", "256"}, {DType::uint8});
  check_refused("1,2\n3,\n", {"line 2", "empty"}, {DType::int64});
}

TEST_CASE("what is wrong or ambiguous names its line and the option") {
  check_refused("a,b\n1,2\n3,oops\n", {"line 3", "'b'", "oops"});
  check_refused("a,b\nabout 1,2\n3,4\n", {"line 2", "about 1"});
  check_refused("name,x\nfoo,oops\nbar,2\n", {"line 2", "oops"});
  check_refused("GDP,in USD,\nland,2020,2021\nx,1.5,2.5\n", {"line 2", "\"skip_rows\""});
  check_error([] { loaded("pop area city\n8.3 783 New York\n", {.column = "pop"}, "t.txt"); }, {"no header"});
  check_refused(",a\nx,oops\ny,1\n", {"line 2", "oops"});
  check_refused("GDP,,\nland,2010,2005\nx,1500,2\n", {"line 2", "\"header\""});
  check_refused(repeated("3\t1.234\n", 9) + "4\t1,5\n", {"1.234", "1,5"});
  check_refused(repeated("3\t1.234\n", 2000) + "4\t1,5\n", {"\"decimal\""});
  CHECK(loaded("# x,y\n1,2\n", {.header = true}) == "[[1.0, 2.0]]");
  check_refused("x\n1\n#DIV/0!\n2\n", {"line 3", "#DIV/0!"});
  check_refused("oops,2\n3,4\n5,6\n", {"line 1", "\"header\""});
  check_refused("land,2020,2021\nx,1.5,2\n", {"line 1", "\"header\""});
  check_refused("a,b\n\"1,234\",2\n", {"1,234", "\"decimal\""});
  check_refused("a;b\n1,5;2.5\n", {"1,5", "2.5", "\"decimal\""});
  check_refused("x\n1,5\n2,25\n", {"\"decimal\"", "\"skip_rows\""});
  check_refused("1,2,9\n1,2\n1,2\n", {"line 2 has 2 cells", "3 as line 1"});
  const std::string short_rows = "day,a,b,c\n1,2,3,4\n" + repeated("2,3,4\n", 6);
  for (const LoadOptions& options : {LoadOptions{}, LoadOptions{.column = "a"}, LoadOptions{.header = true},
                                     LoadOptions{.skip_rows = 0, .header = true}})
    check_refused(short_rows, {"line 3 has 3 cells, not 4"}, options);
  check_refused("n,s,v\nal,x,1\n" + repeated("bo,2\n", 6), {"line 3 has 2 cells, not 3"});
  for (const std::string start : {"a;b\n1;2\n", "a\tb\n1\t2\n", "a b\n1  2\n"})
    check_refused(start + repeated("3\n", 6), {"line 3 has 1 cells, not 2"});
  check_refused("a,b,c\n1,2,\n" + repeated("2,3\n", 6), {"line 3 has 2 cells, not 3"});
  check_refused("a b\n1 2\n" + repeated("2 3 4\n", 6), {"line 3 has 3 cells, not 2"});
  check_refused(repeated("1;2;3\n", 3) + repeated("2;3\n", 6), {"line 4 has 2 cells, not 3"});
  check_refused("1,2\n3,4\n5\n", {"line 3", "1 cells", "ragged"});
  check_refused("a,b\n1,x\n2,\"open\n3,y\n", {"line 3", "quote"});
  check_refused("a,b\n0,x\n1,\"Big\" Al\n2,\"y\"\n", {"line 3", "quote"});
  check_refused("a\0,\0b\0"s, {"utf-16"});
  check_refused("a\n\xFF\n", {"line 2", "\"encoding\""}, {.encoding = "utf-8"});
  check_refused("a,b\nx,y\n", {"no column of numbers"});
  check_refused("", {"empty"});
  CHECK(loaded("land,2020,2021\nx,1.5,2\n", {.header = true}) == "[[1.5, 2.0]]");
  CHECK(loaded("x\n1,5\n2,25\n", {.decimal = ','}) == "[[1.5], [2.25]]");
}

TEST_CASE("the whole file has the last word, across pieces") {
  const Folder folder;
  const auto read = [&](const std::string& content) {
    return load(context(), folder.write("t.csv", content));
  };
  constexpr int rows = 200000;
  const Array late = read("a;note;b\r\n" + repeated("1;;2\r\n", rows) + "3,5;word;4\r\n");
  CHECK(late.shape() == Shape{rows + 1, 2});
  CHECK(to_json(late[-1]) == "[3.5, 4.0]");
  CHECK(read("a,note\n" + repeated("1,\"\n2,x\n3,y\n\"\n", rows)).shape() == Shape{rows, 1});
  CHECK(read(repeated("1.0000000000000000000000000,2\n", rows / 10) + repeated("1,2\n", rows)).shape()[0] ==
        rows + rows / 10);
  check_error([&] { read(repeated("1,2\r\n", 2 * rows) + "1,x\r\n"); }, {"line 400001"});
}

TEST_CASE("short rows of labels never pass for the header") {
  const Folder folder;
  const auto path = folder.write("t.csv", "a,b,c\nx,y,z\n" + repeated("x,y\n", 6));
  check_error([&] { load_categories(context(), {{path, {.header = true}}}); }, {"line 3 has 2 cells, not 3"});
}

TEST_CASE("a word among numbers is found behind any number of text columns") {
  const std::string words = repeated("x,", 11000);
  check_refused(words + "1\n" + words + "2\n" + words + "?\n", {"line 3", "column 11000", "'?'"});
}

// A sanitizer's own memory would count too.
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
TEST_CASE("a wide table takes a few times the memory of its items") {
  const auto peak_bytes = [] {
    std::ifstream status("/proc/self/status");
    std::int64_t kilobytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    status >> kilobytes;
    return kilobytes << 10;
  };
  constexpr int width = 1000000;
  const Folder folder;
  folder.write("t.csv", repeated("1,", width - 1) + "2\n" + repeated("3,", width - 1) + "4\n");
  const Context& on = context();
  // This lowers the peak to what is in use now.
  std::ofstream("/proc/self/clear_refs") << 5;
  const std::int64_t before = peak_bytes();
  const Array table = load(on, folder / "t.csv");
  CHECK(peak_bytes() - before < 8 * table.size() * 8);
  CHECK(to_json(table[{Slice{}, Slice{width - 2}}]) == "[[1.0, 2.0], [3.0, 4.0]]");
}
#endif

TEST_CASE("categories share a dictionary in byte order") {
  const Folder folder;
  const Categories categories =
      load_categories(context(), {{folder.write("a.csv", "fruit\npear\nApple\npear\n"), {.column = "fruit"}},
                                  {folder.write("b.txt", "fig  pear\n\n#tag\n"), {.ragged = true}}});
  CHECK(categories.labels == std::vector<std::string>{"#tag", "Apple", "fig", "pear"});
  CHECK(to_json(categories.codes[0]) == "[3, 1, 3]");
  CHECK(to_json(categories.codes[1]) == "[[0, 2], [0, 3], [2, 0]]");
  CHECK(load_categories(context(), {{folder.write("d.csv", "cat\n\ndog\n42\nfig\n")}}).labels.size() == 4);
  check_error([&] { load_categories(context(), {{folder.write("c.csv", "caf\xE9\n")}}); },
              {"caf", "\"encoding\""});
  CHECK(loaded("1,2,3\n4\n", {.dtype = DType::int8, .ragged = true}) == "[[0, 1], [0, 2], [0, 3], [1, 4]]");
  check_refused(repeated("1\n", 129), {"int8", "128"}, {.dtype = DType::int8, .ragged = true});
}

TEST_CASE("written numbers read back to the same bits") {
  const Folder folder;
  support::Random random(1);
  for (const DType dtype : {DType::int8, DType::uint64, DType::int64, DType::float32, DType::float64,
                            DType::complex64, DType::complex128}) {
    CAPTURE(name_of(dtype));
    std::vector<std::byte> bytes(600 * size_of(dtype));
    // A clear bit in each exponent keeps NaN out, whose payload no text holds.
    for (std::byte& byte : bytes)
      byte = static_cast<std::byte>(random.between(0, 255) & ~(random.one_in(2) ? 16 : 32));
    save(array(context(), dtype, bytes, {200, 3}), folder / "t.csv");
    std::vector<std::byte> back(bytes.size());
    load(context(), folder / "t.csv", {dtype}).read(dtype, back);
    CHECK(back == bytes);
  }
  save(array(context(), std::vector{-0.0, HUGE_VAL, std::nan(""), 5e-324}), folder / "t.csv",
       {.columns = {"a;b"}});
  CHECK(folder.read("t.csv") == "\"a;b\"\n-0.0\ninf\nnan\n5e-324\n");
}

TEST_CASE("short decimals round as the standard library's do") {
  const Folder folder;
  support::Random random(2);
  const auto digits = [&](std::int64_t count) {
    return std::to_string(random.between(1000000000, 1999999999)).substr(1, count);
  };
  std::string content = "x\n";
  std::vector<double> doubles;
  std::vector<float> floats;
  for (int row = 0; row < 5000; ++row) {
    const std::int64_t whole = random.between(0, 8);
    const std::string cell = (random.one_in(2) ? "-" : "") + digits(whole) + "." +
                             digits(random.between(whole == 0 ? 1 : 0, 8)) + (random.one_in(9) ? "E2" : "");
    std::from_chars(cell.data(), cell.data() + cell.size(), doubles.emplace_back());
    std::from_chars(cell.data(), cell.data() + cell.size(), floats.emplace_back());
    content += cell + '\n';
  }
  CHECK(load(context(), folder.write("t.csv", content)).to_vector<double>() == doubles);
  CHECK(load(context(), folder / "t.csv", {DType::float32}).to_vector<float>() == floats);
}

TEST_CASE("written labels stay text, and read back as they were") {
  const Folder folder;
  const std::vector<std::string> labels{"", "#1", "'=x", "'tis", "007", "12", "=1+2", "a \"b\",\nc"};
  const Array pairs = array(context(), std::vector{0, 0, 0, 1, 0, 2, 0, 3, 2, 4, 2, 5, 2, 6, 2, 7}, {8, 2});
  check_error([&] { save(pairs, folder / "t.csv", {.labels = labels, .ragged = true}); }, {"empty label"});
  check_error([&] { save(pairs, folder / "t.csv", {.labels = labels}); }, {"only empty labels"});
  save(pairs[Slice{1}], folder / "t.csv", {.labels = labels, .ragged = true});
  CHECK(folder.read("t.csv") == "\"#1\",''=x,'tis\n\n'007,12,'=1+2,\"a \"\"b\"\",\nc\"\n");
  save(pairs[{Slice{}, 1}], folder / "t.csv", {.columns = {"-word"}, .labels = labels});
  CHECK(load_categories(context(), {{folder / "t.csv", {.column = "-word"}}}).labels == labels);

  save(arange(context(), 4), folder / "t.csv", {.labels = {{"SEPT2", "true", "12:30 PM", "E5"}}});
  CHECK(folder.read("t.csv") == "'SEPT2\n'true\n'12:30 PM\nE5\n");

  check_error([&] { save(pairs, folder / "t.csv", {.labels = {{"only"}}}); }, {"1 is no code"});
  check_error([&] { save(pairs[Slice{.step = -1}], folder / "t.csv", {.ragged = true}); }, {"never fall"});
  check_error([&] { save(pairs, folder / "t.csv", {.columns = {"a"}}); }, {"1 names", "2 columns"});
}
