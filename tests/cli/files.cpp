#include <string>

#include "program.hpp"

namespace cli_test {

TEST_CASE("The option that a refusal prints settles it") {
  const Project project;
  project.fit();
  const auto follows_advice = [&](const std::string& command, const std::string& flag) {
    const Outcome refused = project.attempt(command + " --model model");
    INFO(refused.err);
    REQUIRE(refused.status == 1);
    const auto start = refused.err.find(flag + ' ');
    REQUIRE(start != std::string::npos);
    const auto end = refused.err.find_first_of(" .\n", start + flag.size() + 1);
    std::string advice = refused.err.substr(start, end - start);
    if (advice.ends_with(',')) advice.pop_back();
    return project.sca(command + ' ' + advice);
  };
  project.write("three.csv", "p,q,r,label\n4,9,2,1\n7,3,8,0\n");
  CHECK(has(follows_advice("predict --items items.csv --pairs three.csv", "--pairs-columns").out,
            "\n4,9,"));
  project.write("mixed.csv", "x,colour,y,z,size\n0,red,1,2,big\n1,red,0,two,\n5,blue,3,1,big\n");
  project.write("two.csv", "0,1,yes\n0,2,no\n");
  for (const char* flag : {"--ignore-column", "--kind"})
    follows_advice("fit --holdout none --items mixed.csv --pairs two.csv", flag);
  project.write("wide.csv", "1,7,3,2\n2,8,4,9\n2,7,1,4\n");
  follows_advice("factorize --holdout none --rank 1 --method als --relation a:b=wide.csv",
                 "--relation-columns");
}

TEST_CASE("What the program prints reads back as it was") {
  const Project project;
  project.fit();
  project.write("odd.tsv",
                "name\tx\ty\tz\n@a\t0\t0\t0\n'@a\t0\t0\t1\n#b\t0\t1\t0\na;\"b\t1\t0\t0\n");
  const std::string items = " --items odd.tsv --id-column name";
  project.write("near.csv", project.sca("neighbors --top 2" + items).out);
  const std::string predicted = project.sca("predict --pairs near.csv" + items).out;
  CHECK(has(predicted, "\n'@a,"));
  CHECK(has(predicted, "\n''@a,"));
  for (const char* command : {"predict", "explain"}) {
    project.write("again.csv", project.sca(command + (" --pairs near.csv" + items)).out);
    CHECK(project.sca("predict --pairs again.csv" + items).out == predicted);
  }

  project.write("rated.csv", "@u,x,1\n@u,y,5\nv,x,2\nv,y,4\n");
  project.sca("factorize --holdout none --rank 1 --method als --relation a:b=rated.csv");
  const std::string scored = project.sca("score --relation a:b=rated.csv").out;
  project.write("again.csv", scored);
  CHECK(project.sca("score --relation a:b=again.csv").out == scored);
  project.check_refused("predict --model model --items items.csv --pairs pairs.csv",
                        "but a relational model");
}

TEST_CASE("A model remembers how its items were named") {
  const Project project;
  project.write("one.csv", "1,60\n");
  const std::string fit = "fit --components 1 --items items.csv --labels labels.txt";
  const std::string predict = "predict --items items.csv --pairs one.csv";
  project.sca(fit + " --count-from 1");
  CHECK(has(project.sca(predict).out, "\n1,60,"));
  project.check_refused(predict + " --model model --count-from 0", "--count-from 1");

  REQUIRE(project.shell("seq 60 > ids").status == 0);
  project.sca(fit + " --ids ids");
  project.check_refused(predict + " --model model", "fitted with --ids");
  CHECK(has(project.sca(predict + " --ids ids").out, "\n1,60,"));
  project.check_refused("predict --pairs one.csv --model model", "give --items");

  project.write("held.csv", "0,3,1\n0,4,0\n1,new,0\n");
  project.sca("fit --components 1 --pairs pairs.csv --validation held.csv");
  CHECK(project.sca("neighbors --top 1").rows().size() == 1 + 61);
}

TEST_CASE("N-Triples are known by their content, as in a pipe") {
  const Project project;
  project.write("graph", "<x:a> <x:p> <x:b> .\n");
  const Outcome piped = project.shell(
      "cat graph | '" SCA_PROGRAM "' query --triples /dev/stdin --query 'SELECT ?o { ?s ?p ?o }'");
  CHECK(piped.rows().at(1).at(0) == "x:b");
}

TEST_CASE("An output replaces only a file of its kind") {
  const Project project;
  const std::string fit = "fit --components 1 --items items.csv --pairs pairs.csv --model ";
  project.check_refused(fit + "links.csv", "is not a model");
  project.fit();
  project.write("page", "<!DOCTYPE html><title>Mine</title>");
  project.check_refused("report --model model --items items.csv --pairs pairs.csv --output page",
                        "is not a report");
  project.write("log", "before\n");
  CHECK(project.attempt(fit + "/dev/stdout >> log").status == 0);
  CHECK(project.read("log").starts_with("before\n"));
  CHECK(has(project.read("log"), "sca-model"));
  project.check_refused("score --model model --relation a:b=links.csv",
                        "but a model of similarity");
  project.check_misuse("predict --model model --items items.csv --pairs pairs.csv --threshold ''",
                       "empty");
}

}  // namespace cli_test
