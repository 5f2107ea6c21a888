#include <ranges>
#include <sstream>
#include <string>

#include "program.hpp"

namespace cli_test {

/// Ids 2k and 2k + 1 are one shop.
inline std::string shops(int first, int step) {
  std::string text = "id;name;town;rent\n";
  for (int id = first; id < 160; id += step) {
    const std::string number = std::to_string(sca::detail::scramble(id / 2) % 1000000);
    text += std::to_string(id / step) + (id % 2 ? ";=CAFE " : ";\"Café, ") + number +
            (id % 2 ? ";" : "\";") + (id % 7 ? "Town " + std::to_string(id / 2 % 3) : "") + ';' +
            std::to_string(id / 2 * 37 % 50) + ",5\n";
  }
  return text;
}

TEST_CASE("program: from a table with no labels to its duplicates", "[cli]") {
  const Project project;
  project.write("shops.csv", shops(0, 1));
  project.check_refused("match --items shops.csv", "--to-label");
  project.check_misuse("match --items shops.csv --to-label 5 --kind town=city", "COLUMN=KIND");
  const Outcome asked = project.attempt("match --items shops.csv --id-column id --to-label 40");
  CHECK(has(asked.err, "number \"rent\"; category \"town\"; text \"name\""));
  REQUIRE(asked.out.starts_with("first,second,label,name_1,name_2,town_1,"));
  CHECK((has(asked.out, ",'=CAFE") && !has(asked.out, ",=CAFE")));

  std::string labelled;
  std::istringstream lines(asked.out);
  for (const Cells& row : asked.rows()) {
    std::string line;
    std::getline(lines, line);
    if (row[2].empty())
      line.insert(line.find(",,") + 1, std::stoi(row[0]) / 2 == std::stoi(row[1]) / 2 ? "y" : "n");
    labelled += line + '\n';
  }
  project.write("labelled.csv", labelled);
  project.sca("fit --items shops.csv --id-column id --pairs labelled.csv");
  CHECK(project.sca("match --items shops.csv --pairs labelled.csv --to-label 7").rows().size() ==
        8);

  const Outcome pairs = project.sca("match --items shops.csv --one-to-one --reasons");
  REQUIRE(pairs.rows().size() > 70);
  CHECK(has(pairs.rows()[1].at(3), "name"));
  CHECK(
      has(project.sca("neighbors --items shops.csv --top 1 --reasons").rows().at(1).at(5), "name"));
  project.write("found.csv", pairs.out);
  const auto scored = project.sca("predict --items shops.csv --pairs found.csv").rows();
  for (std::size_t k = 1; const Cells& row : pairs.rows() | std::views::drop(1)) {
    CHECK(std::stoi(row[0]) + 1 == std::stoi(row[1]));
    CHECK(scored.at(k++) == Cells{row[0], row[1], row[2], "1"});
  }
  project.write("clusters.csv", project.sca("match --items shops.csv --clusters").out);
  CHECK(has(project.sca("evaluate --items shops.csv --labels clusters.csv").out, "\nrecall,1\n"));

  // The two tables have all their ids in common.
  project.write("left.csv", shops(0, 2));
  project.write("right.csv", shops(1, 2));
  const std::string both = " --items left.csv --queries right.csv";
  const Outcome across = project.sca("match --one-to-one" + both);
  CHECK(across.rows().size() == pairs.rows().size());
  project.write("across.csv", across.out);
  const auto again = project.sca("predict --pairs across.csv" + both).rows();
  CHECK(again.at(5)[2] == across.rows().at(5)[2]);
}

}  // namespace cli_test
