#include <unistd.h>

#include <string>

#include "program.hpp"

namespace cli_test {

TEST_CASE("The report says whether its figures are held out") {
  const Project project;
  const std::string data = " --items items.csv --pairs pairs.csv";
  project.sca("fit --components 2 --holdout pairs" + data);
  const std::string page = project.sca("report" + data).out;
  CHECK(has(page, "On new pairs of known items"));
  CHECK(has(page, "May have been trained on"));
  CHECK(!has(project.sca("report --held-out" + data).out, "May have been trained on"));

  project.sca("fit --components 2 --recipe paper" + data);
  CHECK(has(project.sca("report" + data).out, "no held-out figures"));
  project.check_refused("report --model model --output model" + data, "it is the model");
}

TEST_CASE("The report is sound and small for any shape of model") {
  const Project project;
  std::ostringstream wide;
  wide << sca::Random(0).normal(60, 1200) << '\n';
  project.write("wide.csv", wide.str());
  const std::string items = GENERATE(" --items items.csv", " --items wide.csv");
  const std::string shape = GENERATE("--components 1 --rank 2", "--components 2 --metric diagonal");
  project.sca("fit --labels labels.txt --holdout none " + shape + items);
  project.write("one.csv", "0,3,1\n");
  for (const char* evidence : {" --links links.csv", " --pairs one.csv --labels labels.txt"}) {
    const std::string page = project.sca("report" + items + evidence).out;
    CHECK(page.size() < 200000);
    CHECK(!has(page, "nan\""));
    CHECK(!has(page, "nan%"));
  }
}

TEST_CASE("The report opens in Chromium, with users' names as text") {
  const Project project;
  if (project.shell("command -v chromium").status != 0) {
    WARN("Skipped: chromium is not installed");
    return;
  }
  std::string table = project.read("named.csv");
  table.replace(0, table.find('\n'), "name,<b>x</b>,y & 'y',</svg><u>,class");
  for (std::size_t at = 0; (at = table.find(",c1", at)) != std::string::npos;)
    table.replace(at, 3, ",<s>");
  project.write("named.csv", table);
  const std::string items = " --items named.csv --id-column name --label-column class";
  project.sca("fit" + items);
  project.sca("report --output report.html" + items);

  // Chromium has no sandbox for root, as in a container, and must be told so.
  const Outcome shown = project.shell(
      std::string("chromium --headless --disable-gpu --disable-background-networking ") +
      (geteuid() == 0 ? "--no-sandbox " : "") +
      "--user-data-dir=profile --dump-dom \"file://$PWD/report.html\"");
  INFO(shown.err);
  REQUIRE(shown.status == 0);
  for (const char* part :
       {"Calibration curve", "Share of its evidence", "Typical matches", "Map of the items",
        "(&lt;s&gt;)", "<td>&lt;b&gt;x&lt;/b&gt;</td>", "<td>y &amp; 'y'</td>"}) {
    INFO(part);
    CHECK(has(shown.out, part));
  }
  for (const char* part : {"<b>x", "</u>", "</s>", "<script", "src=", "url(", "//"}) {
    INFO(part);
    CHECK(!has(shown.out, part));
  }
}

}  // namespace cli_test
