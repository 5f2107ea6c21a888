#include <cmath>
#include <format>
#include <span>
#include <string>

#include "cli/program.hpp"

namespace cli_test {

/// Twenty users, who each like the films of their own parity and know the users of it.
class Films : public Project {
 public:
  Films() {
    std::string ratings = "user,film,stars\n", triples;
    for (int k = 1; k < 400; ++k) {
      const std::string a = std::to_string(k / 20), b = std::to_string(k % 20);
      const bool alike = (k / 20 + k) % 2 == 0;
      ratings.append(a).append(",f").append(b).append(alike ? ",5\n" : ",1\n");
      triples.append(a).append(alike ? "\tknows\t" : "\tshuns\t").append(b).append("\n");
    }
    write("ratings.csv", ratings);
    write("triples.tsv", triples);
    write("queries.csv", "0,f0\n0,f1\nnobody,f0\n");
  }
};

TEST_CASE("factorize and score complete ratings") {
  const Films films;
  const Outcome fit = films.sca("factorize --relation user:film=ratings.csv --rank 2");
  CHECK(has(fit.err, "399 cells of user:film: loss gaussian, unlisted cells missing"));
  const auto rows = films.sca("score --relation user:film=queries.csv").rows();
  REQUIRE(rows.size() == 4);
  CHECK(rows[0] == Cells{"user", "film", "unseen", "prediction"});
  CHECK(std::abs(std::stod(rows[1][3]) - 5) < 0.3);
  CHECK(std::abs(std::stod(rows[2][3]) - 1) < 0.3);
  CHECK(rows[3][2] == "1");
  const auto spread = films.sca("score --variance --relation user:film=queries.csv").rows();
  CHECK(spread[0].at(4) == "variance");
  CHECK(std::stod(spread[3].at(4)) > 10 * std::stod(spread[1].at(4)));

  const Outcome sparse = films.sca("factorize --relation user:film=ratings.csv --method vb");
  CHECK(has(sparse.err, "Only in user:film: 1 factor."));
  films.sca("factorize --relation user:film=ratings.csv --method als");
  films.check_refused("score --model model --variance --relation user:film=queries.csv", "vb or");
}

TEST_CASE("recommend, similar, embeddings and evaluate serve a model of ratings") {
  const Project project;
  // Users rate two thirds of the films of their own taste, out of three. The rest is the test.
  std::string train = "user,film,stars\n", test = train;
  for (int k = 0; k < 30 * 12; ++k) {
    const int user = k / 12, film = k % 12 * 3 + user % 3;
    ((user / 3 + k) % 3 > 0 ? train : test) += std::format("u{},{},{}\n", user, film, 4 + film % 2);
  }
  project.write("train.csv", train);
  project.write("test.csv", test);
  project.write("later.csv", train + "new,1,5\nnew,4,4\nnew,7,5\n");
  const std::string known = " --relation user:film=train.csv";
  project.sca("factorize" + known);
  const auto rows = project.sca("recommend --top 4" + known).rows();
  REQUIRE(rows.size() == 1 + 30 * 4);
  CHECK(rows[0] == Cells{"query", "rank", "item", "score"});
  for (const Cells& row : std::span(rows).subspan(1)) CHECK(has(test, row[0] + ',' + row[2] + ','));

  const auto measures = project.sca("evaluate --top 4 --test test.csv" + known).rows();
  CHECK(measures.at(0) == Cells{"measure", "value", "baseline"});
  CHECK((measures.at(1)[0] == "rmse" && std::stod(measures[1][1]) < std::stod(measures[1][2]) / 2));
  CHECK((measures.at(3)[0] == "ndcg_at_4" && measures[3][1] == "1" &&
         std::stod(measures[3][2]) < 0.5));
  CHECK(std::stoi(project.sca("similar --for 4").rows().at(1).at(2)) % 3 == 1);
  CHECK(project.sca("embeddings --type user").rows().size() == 31);
  CHECK(project.sca("recommend --reverse --for 4 --top 2" + known)
            .rows()
            .at(2)
            .at(2)
            .starts_with('u'));

  const std::string later = " --relation user:film=later.csv";
  const int offered =
      std::stoi(project.sca("recommend --for new --top 1" + later).rows().at(1).at(2));
  CHECK((offered % 3 == 1 && offered > 7));
  project.check_refused("similar --model model --type user --for new", "no user \"new\"");
  project.sca("factorize --warm-start model" + later);
  CHECK(project.sca("similar --type user --for new").rows().size() == 11);
  project.check_refused("evaluate --model model" + known, "--test FILE");
}

TEST_CASE("factorize couples triples with a relation, and score keeps the queries' order") {
  const Films films;
  const Outcome fit = films.sca(
      "factorize --triples triples.tsv --relation rates=entity:film=ratings.csv --rank 4 "
      "--loss rates=poisson --weight rates=0.5 --ridge 0.3 --holdout none --max-iterations 30");
  CHECK(has(fit.err, "rates: loss poisson"));
  CHECK(has(fit.err, "399 cells of triples: loss bernoulli, unlisted cells zero"));
  films.write("asked.tsv", "1\tshuns\t3\n1\tknows\t3\n2\tshuns\t3\n");
  const auto rows = films.sca("score --triples asked.tsv").rows();
  REQUIRE(rows.size() == 4);
  CHECK(rows[0] == Cells{"head", "relation", "tail", "unseen", "prediction"});
  CHECK(Cells(rows[2].begin(), rows[2].begin() + 3) == Cells{"1", "knows", "3"});
  CHECK(std::stod(rows[1][4]) < 0.2);
  CHECK(std::stod(rows[2][4]) > 0.8);
  CHECK(std::stod(rows[3][4]) > 0.8);
  const auto both = films.sca("score --triples asked.tsv --relation rates=entity:film=queries.csv");
  CHECK(both.rows()[0] == Cells{"relation", "id_1", "id_2", "unseen", "prediction"});
  CHECK(both.rows().at(4)[0] == "rates");

  films.write("asked.tsv", "1\tknows\t3\n1\tloves\t3\n");
  films.check_refused("score --model model --triples asked.tsv", "line 2: there is no relation");
  films.check_refused("score --model model --relation rates=film:entity=queries.csv",
                      "other types");
}

TEST_CASE("factorize refuses what it cannot use") {
  const Films films;
  const std::string ratings = " --relation user:film=ratings.csv";
  const std::string command = "factorize --model model" + ratings;
  films.check_refused("factorize --model model", "give --triples");
  films.check_refused("factorize --model model --relation ratings.csv", "like user:film=FILE");
  films.check_refused("factorize --model ratings.csv" + ratings, "one of the files to read");
  films.check_refused(command + ratings, "name each");
  films.check_refused(command + " --loss huber", "gaussian, bernoulli, poisson");
  films.check_refused(command + " --loss bernoulli", "line 3");
  films.check_refused(command + " --weight trust=2", "no file has that name");
  for (const char* flag : {" --loss", " --unlisted", " --weight"}) {
    films.check_misuse(command + flag + " user:film=", "\"user:film=\" has no value");
  }
}

TEST_CASE("query finds known answers, and then one that was left out") {
  const Films films;
  const std::string graph = " --triples triples.tsv";
  films.sca("factorize --rank 4 --ridge 0.3 --holdout none --max-iterations 30" + graph);
  const std::string known = " --query 'SELECT ?known { :0 :knows ?known }'";
  const auto rows = films.sca("query" + graph + known).rows();
  REQUIRE(rows.size() == 11);
  CHECK(rows[0] == Cells{"?known", "probability", "known"});
  CHECK(rows[1] == Cells{"2", "1", "1"});
  CHECK((rows[10][0] == "0" && std::stod(rows[10][1]) < 1 && rows[10][2] == "0"));
  CHECK(films.sca("query --min-probability 1" + graph + known).rows().size() == 10);
  CHECK(films.attempt("query" + graph + known).rows().size() == 10);

  CHECK(films.sca("query --only-new" + graph + known).rows() == std::vector{rows[0], rows[10]});
  CHECK(films.sca("recommend --for 0 --from knows --top 1" + graph).rows().at(1).at(3) == "0");
  CHECK(films.sca("recommend --top 1" + graph).rows().size() == 41);

  films.write("ask.rq", "ASK {\n  :0 :knows :0\n}\n");
  CHECK(films.sca("query --query-file ask.rq" + graph).rows().at(1) ==
        Cells{"true", rows[10][1], "0"});
  const Outcome typo = films.sca("query --query 'ASK { :0 :know :0 }'" + graph);
  CHECK(typo.out == "answer,probability,known\nfalse,,0\n");
  CHECK(has(typo.err, "no term know"));
  films.check_refused("query" + graph, "give --query");
  films.check_refused("query --max-steps 5" + graph + known, "the limit of 5 steps");
}

TEST_CASE("factorize, score and query read N-Triples") {
  const Project project;
  project.write("graph.nt", "<x:a> <x:p> _:b .\n_:b <x:p> \"=1, 2\"@en .\n<x:a> <x:q> <x:a> .\n");
  REQUIRE(project.shell("gzip -k graph.nt").status == 0);
  project.sca("factorize --triples graph.nt.gz --rank 2");
  CHECK(has(project.sca("score --triples graph.nt").out, "\nx:a,x:p,_:b,0,"));
  CHECK(project.sca("query --triples graph.nt --query 'SELECT * { <x:a> <x:p> [ ?p ?o ] } LIMIT 1'")
            .out == "p,o,probability,known\nx:p,\"\"\"=1, 2\"\"@en\",1,1\n");
  project.check_refused("factorize --model model --triples graph.ttl", "convert the file to .nt");
}

}  // namespace cli_test
