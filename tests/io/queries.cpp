#include "sca/io/queries.hpp"

#include <string>

#include "files.hpp"
#include "scratch.hpp"

namespace io_test {

TEST_CASE("Queries may lack the id, label and ignored columns of the training items") {
  const auto queries = [](const std::string& text, const sca::io::ItemOptions& options) {
    return sca::io::detail::parse_queries({"queries", text}, 2, options);
  };
  const Numbers expected{{5, 6}};
  const sca::io::ItemOptions named{"name", "class", {"note"}, {}, {"x", "y"}};
  CHECK(numbers(queries("y,x\n6,5\n", named)) == expected);
  CHECK(numbers(queries("5,6\n", named)) == expected);
  CHECK(queries("note,x,class,y,name\nn,5,c,6,ann\n", named).ids == Strings{"ann"});
  CHECK_ERROR(queries("x,z\n5,6\n", named), "no column is named \"y\"");

  const sca::io::ItemOptions placed{"1", "-1"};
  CHECK(numbers(queries("9,5,6,7\n", placed)) == expected);
  CHECK(numbers(queries("9,5,6\n", placed)) == expected);
  CHECK(numbers(queries("5,6\n", placed)) == expected);
  CHECK_ERROR(queries("9,5,6,7,8\n", placed), "3 features, but the model has 2");
}

TEST_CASE("Feature names are read one a line") {
  const Scratch folder;
  folder.write("names", "a b\r\nc,d\r\n\r\n");
  CHECK(sca::io::read_feature_names(folder / "names", 2) == Strings{"a b", "c,d"});
  CHECK_ERROR(sca::io::read_feature_names(folder / "names", 3), "2 names for 3 features");
  folder.write("names", "a\na\n");
  CHECK_ERROR(sca::io::read_feature_names(folder / "names", 2), "line 2");
}

}  // namespace io_test
