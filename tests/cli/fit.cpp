#include <csignal>
#include <cstdio>
#include <format>
#include <string>

#include "program.hpp"

namespace cli_test {

TEST_CASE("The program fits from each kind of evidence, and evaluates by it") {
  const Project project;
  const std::string data =
      GENERATE("--items items.csv --pairs pairs.csv", "--items items.csv --links links.csv",
               "--items items.csv --labels labels.txt",
               "--items named.csv --label-column class --ignore-column name");
  const Outcome fitted = project.sca("fit --components 2 " + data);
  CHECK(fitted.out.empty());
  CHECK(has(fitted.err, "Saved"));
  const auto rows = project.sca("evaluate " + data).rows();
  CHECK(rows.at(1) == Cells{"pairs", "1770"});
  CHECK(std::abs(std::stod(rows.at(2).at(1)) - 570.0 / 1770) < 1e-6);
  REQUIRE(rows.at(4).at(0) == "auc");
  CHECK(std::stod(rows[4].at(1)) > 0.95);
}

TEST_CASE("The program fits and evaluates comparisons and ratings, with or without features") {
  const Project project;
  sca::Random random(1);
  std::string triplets = "anchor,closer,farther\n";
  std::string ratings = "first,second,rating\n";
  for (int i = 0; i < 900; ++i) {
    const sca::Index anchor = random.below(60);
    const sca::Index closer = (anchor + 3 + 3 * random.below(19)) % 60;
    const sca::Index farther = (closer + 1 + random.below(2)) % 60;
    triplets += std::format("{},{},{}\n", anchor, closer, farther);
    ratings +=
        std::format("{},{},{}\n", anchor, i % 2 == 0 ? closer : farther, i % 2 == 0 ? 6.5 : 2);
  }
  project.write("triplets.csv", triplets);
  project.write("ratings.csv", ratings);
  const std::string items = GENERATE("--items items.csv ", "");
  const auto measure = [&](const std::string& evidence, const std::string& name) {
    CHECK(has(project.sca("fit " + items + evidence).err, "where plain distance has"));
    const auto rows = project.sca("evaluate " + items + evidence).rows();
    REQUIRE(rows.at(2).at(0) == name);
    CHECK(rows.at(3).at(0) == "plain_" + name);
    return std::stod(rows[2].at(1));
  };
  CHECK(measure("--triplets triplets.csv", "in_order") > 0.97);
  CHECK(has(project.sca("report " + items + "--triplets triplets.csv").out, "</html>"));
  // With only two different ratings, no order correlates above 0.87.
  CHECK(measure("--pairs ratings.csv --scale 1 7", "rank_correlation") > 0.8);
}

TEST_CASE("Names are preferred to the index of a data frame, and a label is no feature") {
  const Project project;
  std::string table = ",name,x,label\n";
  for (int i = 0; i < 8; ++i)
    table += std::format("{},item{},{},{}\n", i, i, 0.5 * (i * 3 % 8), i % 2);
  project.write("frame.csv", table);
  project.write("named_pairs.csv", "first,second,label\nitem0,item2,1\nitem0,item1,0\n");
  const Outcome fitted = project.sca("fit --items frame.csv --pairs named_pairs.csv");
  CHECK(has(fitted.err, "looks like a label"));
  CHECK(has(fitted.err, "8 items with 1 feature."));
}

TEST_CASE("The options of fit reach the model") {
  const Project project;
  const auto model = [&](const std::string& options) {
    CHECK(project.sca("fit --items items.csv --pairs pairs.csv --components 2 --quiet " + options)
              .err.empty());
    return project.read("model");
  };
  CHECK(has(model("--metric diagonal"), R"("metric": "diagonal")"));
  CHECK(has(model("--rank 1"), R"("rank": 1)"));
  CHECK(has(model("--recipe paper"), R"("recipe": "paper")"));
  CHECK(has(model("--holdout pairs"), R"("holdout": "pairs")"));
  CHECK(has(model("--gates yes"), R"("gates": true)"));
  CHECK(has(model("--scaling cosine"), R"("kind": "cosine")"));
  CHECK(has(model("--ridge 0.25"), R"("ridge": 0.25)"));
  CHECK(has(model("--sparsity 0.125"), R"("sparsity": 0.125)"));
  CHECK(has(model("--plain-or"), R"("noisy": false)"));
  CHECK(model("--base-rate 0.01") != model(""));
  CHECK(model("--seed 5 --threads 1") == model("--seed 5 --threads 2"));
  CHECK(model("--seed 5") != model("--seed 6"));
}

TEST_CASE("A fit that fails says what to do, and leaves the model file alone") {
  const Project project;
  project.fit();
  const std::string old = project.read("model");
  project.write("counting.csv", "0,1\n5,6\n7,8\n");
  const std::string fit = "fit --model model --items ";
  project.check_refused(fit + "items.csv", "give --pairs, --labels");
  project.check_refused(fit + "absent.csv --pairs pairs.csv", "absent.csv");
  project.check_refused(fit + "items.csv --links pairs.csv", "pairs.csv, line 2, column 3");
  project.check_refused(fit + "items.csv --pairs links.csv", "--links");
  project.check_misuse(fit + "items.csv --pairs pairs.csv --labels labels.txt", "excludes");
  project.check_refused(fit + "named.csv --pairs pairs.csv --kind class=number",
                        "line 2, column 5");
  project.check_refused(fit + "counting.csv --pairs pairs.csv", "--items-header");
  project.check_refused(fit + "counting.csv --pairs pairs.csv --items-header no", "from 0 to 2");
  project.check_misuse(fit + "items.csv --pairs pairs.csv --components 0", "from 1 up");
  project.check_misuse(fit + "items.csv --pairs pairs.csv --seed -1", "from 0 up");
  project.check_refused(fit + "items.csv --pairs pairs.csv --recipe paper", "--components");
  project.check_refused(fit + "items.csv --pairs pairs.csv --metric diagonal --rank 2", "no rank");
  CHECK(project.read("model") == old);

  project.check_refused("fit --model absent/model --items absent.csv", "cannot write absent/model");
  project.check_refused("fit --model pairs.csv --items items.csv --pairs pairs.csv", "to read");
}

TEST_CASE("An interrupted fit keeps the best model so far, but replaces no model") {
  const Project project;
  const int signal = GENERATE(SIGINT, SIGTERM);
  const bool over_a_model = signal == SIGTERM;
  if (over_a_model) project.fit();
  const std::string old = project.read("model");
  // The shell prints its process id, and then becomes a fit that goes on long after its first line.
  const std::string command =
      "cd '" + project.path().string() +
      "' && echo $$ && exec '" SCA_PROGRAM
      "' fit --items wide.csv --pairs pairs.csv --model model --recipe paper "
      "--components 16 --rank 20 --threads 1 2>&1";
  std::ostringstream wide;
  wide << sca::Random(0).normal(60, 20) << '\n';
  project.write("wide.csv", wide.str());
  std::FILE* const stream = popen(command.c_str(), "r");
  REQUIRE(stream != nullptr);
  std::string messages;
  bool sent = false;
  for (int c = 0; (c = std::fgetc(stream)) != EOF;) {
    messages += static_cast<char>(c);
    if (c == '%' && !sent) sent = kill(std::stoi(messages), signal) == 0;
  }
  INFO(messages);
  const int status = pclose(stream);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == signal));
  CHECK(has(messages, "Interrupted"));
  const std::string predict = "predict --items wide.csv --pairs links.csv --model model";
  CHECK(project.attempt(predict + (over_a_model ? ".interrupted" : "")).rows().size() == 571);
  if (over_a_model) CHECK(project.read("model") == old);
}

TEST_CASE("Help shows an example for each command") {
  const Project project;
  const std::string overview = project.attempt("--help").out;
  for (const std::string name :
       {"fit", "predict", "classify", "neighbors", "match", "evaluate", "explain", "report"}) {
    CHECK(has(overview, "  sca " + name + " --"));
    CHECK(has(project.attempt(name + " --help").out, "  sca " + name + " --"));
  }
  project.check_misuse("", "Usage");
  project.check_misuse("train", "train");
}

}  // namespace cli_test
