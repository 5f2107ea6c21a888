#include <string>

#include "program.hpp"
#include "sca/io/io.hpp"

namespace cli_test {

TEST_CASE("predict and explain print the library's numbers exactly") {
  const Project project;
  project.fit();
  const auto model = sca::io::load_model<sca::SCAModel<>>(project / "model").model;
  const auto items = sca::io::read_items(project / "items.csv");
  const sca::Pairs pairs = sca::io::read_pairs(project / "pairs.csv", items);
  const Eigen::VectorXf probability = model.similarity(std::get<0>(items.values), pairs);
  const Eigen::VectorXf log_odds = model.log_odds(std::get<0>(items.values), pairs);

  const std::string files = " --items items.csv --pairs pairs.csv";
  const auto plain = project.sca("predict" + files).rows();
  const auto strict = project.sca("predict --log-odds --threshold 0.9" + files).rows();
  const auto explained = project.sca("explain" + files).rows();
  CHECK(plain.at(0) == Cells{"first", "second", "probability", "similar"});
  CHECK(strict.at(0).back() == "log_odds");
  CHECK(explained.at(0) == Cells{"first", "second", "probability", "component_0", "component_1"});
  REQUIRE(std::ssize(plain) == pairs.size() + 1);
  const auto number = [](const std::string& text) { return std::strtof(text.c_str(), nullptr); };
  for (sca::Index i = 0; i < pairs.size(); i += 13) {
    CHECK(std::stoi(plain[i + 1].at(1)) == pairs[i].second);
    CHECK(number(plain[i + 1].at(2)) == probability[i]);
    CHECK(plain[i + 1].at(3) == (log_odds[i] > 0 ? "1" : "0"));
    CHECK(strict.at(i + 1).at(3) == (probability[i] > 0.9 ? "1" : "0"));
    CHECK(number(strict[i + 1].at(4)) == log_odds[i]);
    CHECK(explained.at(i + 1).at(2) == plain[i + 1][2]);
  }
}

TEST_CASE("explain gives reasons by the names of the fields") {
  const Project project;
  project.write("people.csv",
                "id,name,town\na,Ann Lee,Oslo\nb,Anne Lee,Oslo\nc,Bo Wu,Rome\nd,Bo Wu,Rome\ne,Cy "
                "Roe,Oslo\nf,Di Fox,Rome\n");
  project.write("known.csv", "first,second,label\na,b,1\nc,d,1\na,e,0\nc,f,0\n");
  const std::string data = " --items people.csv --id-column id --pairs known.csv";
  CHECK(has(project.sca("fit" + data).err, "similar name"));
  const std::string reasons = project.sca("explain --reasons" + data).out;
  project.write("two.csv", "id,name,town\na,Ann Lee,Oslo\nb,Anne Lee,Oslo\n");
  project.write("one.csv", "first,second\na,b\n");
  CHECK(reasons.starts_with(project.sca("explain --reasons --items two.csv --pairs one.csv").out));
  CHECK(reasons.starts_with("first,second,component,share,field,evidence\na,b,0,1,name,"));
}

TEST_CASE("classify matches the queries' columns by name, and needs no labels in them") {
  const Project project;
  const std::string items = " --items named.csv --id-column name --label-column class";
  project.sca("fit --components 2" + items);
  project.write("new.csv", "z,note,y,x,name\n0,hello,6,0,ann\n0,world,0,6,bob\n");
  const auto rows = project.sca("classify --queries new.csv" + items).rows();
  REQUIRE(rows.size() == 3);
  CHECK(rows[0] == Cells{"query", "label", "score"});
  CHECK(rows[1].at(0) + rows[1].at(1) + rows[2].at(0) + rows[2].at(1) == "annc2bobc1");

  project.write("new.csv", "x,y\n1,2\n");
  project.check_refused("classify --model model --queries new.csv" + items, "named \"z\"");
  project.check_refused("classify --model model --queries items.csv --items items.csv", "--labels");
}

TEST_CASE("Labels that look like slips get a warning") {
  const Project project;
  project.fit();
  const std::string classify =
      "classify --quiet --items items.csv --labels labels.txt --queries items.csv";
  CHECK(project.sca(classify).err.empty());
  project.write("labels.txt", project.read("labels.txt").replace(9, 2, "C0."));
  const std::string warnings = project.sca(classify).err;
  CHECK(has(warnings, "only one item has the label \"C0.\""));
  CHECK(has(warnings, "\"c0\" and \"C0.\" are taken as different"));
}

TEST_CASE("Scoring uses the id column of the fit, so ids are not taken for row numbers") {
  const Project project;
  project.sca("fit --components 2 --items named.csv --id-column name --label-column class");
  const std::string predict = "predict --items named.csv --pairs links.csv";
  CHECK(project.sca(predict).out == project.sca(predict + " --id-column name").out);
  project.check_refused(predict + " --model model --id-column nmae", "no column \"nmae\"");
}

TEST_CASE("An index gives the neighbours that its items do, and loses those that are removed") {
  const Project project;
  const std::string items = " --items named.csv --id-column name";
  project.sca("fit --components 2 --label-column class" + items);
  project.sca("index --index kept" + items);
  const auto direct = project.sca("neighbors --top 1" + items).rows();
  CHECK(project.sca("neighbors --top 1 --index kept").rows() == direct);
  project.sca("index --index kept --remove " + direct[1].at(2));
  const auto fewer = project.sca("neighbors --top 1 --index kept").rows();
  CHECK(fewer.size() == direct.size() - 1);
  CHECK(fewer[1].at(2) != direct[1].at(2));
  project.check_refused("index --model model --index named.csv" + items, "is not an index");

  CHECK(project.sca("transform --component 1" + items).rows().size() == direct.size());
  project.check_refused("transform --model model" + items, "--component from 0 to 1");
}

TEST_CASE("neighbors leaves an item out of its own list, unless it is a query") {
  const Project project;
  project.fit();
  const auto own = project.sca("neighbors --items items.csv --top 100").rows();
  CHECK(own.at(0) == Cells{"query", "rank", "item", "probability", "component"});
  CHECK(own.size() == 1 + 60 * 59);
  CHECK(std::ranges::none_of(own, [](const Cells& row) { return row.at(0) == row.at(2); }));
  CHECK(own.at(1).at(1) == "1");
  CHECK(std::stoi(own[1].at(2)) % 3 == 0);
  CHECK(project.sca("neighbors --items items.csv --queries items.csv --top 100").rows().size() ==
        1 + 60 * 60);
  CHECK(project.sca("neighbors --items items.csv --component 1").rows().at(1).at(4) == "1");
  project.check_refused("neighbors --model model --items items.csv --component 2",
                        "no component 2");
}

TEST_CASE("Names cannot become formulas, but numbers stay as they are") {
  const Project project;
  project.fit();
  project.write("odd.csv",
                "name,x,y,z\n=1+1,0,0,0\n@a,0,0,1\n-3,0,1,0\n+1.5,1,0,0\n-1+2,1,1,0\n"
                "\"a;=\"\"b\"\"\",1,1,1\n");
  const std::string out = project.sca("neighbors --items odd.csv --id-column name --top 1").out;
  for (const std::string name : {"'=1+1", "'@a", "-3", "+1.5", "'-1+2", R"("a;=""b""")"}) {
    CHECK(has(out, '\n' + name + ",1,"));
  }
}

TEST_CASE("A failure to read the model or to write the results is an error") {
  const Project project;
  project.fit();
  const std::string predict = "predict --items items.csv --pairs pairs.csv --model ";
  project.check_refused(predict + "items.csv", "not an sca model file");
  project.check_refused(predict + "model --threshold 50", "from 0 to 1");
  project.check_refused(predict + "model >&-", "cannot write the output");
}

}  // namespace cli_test
