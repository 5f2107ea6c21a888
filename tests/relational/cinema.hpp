#pragma once

#include <algorithm>
#include <span>

#include "relational/problems.hpp"

namespace relational_test {

/// Each user rates 12 of the 30 films of their own taste, out of four. Odd films are the better.
/// A film's genre is its taste, and whether it is odd. Film 0 is rated by all, and hated.
struct Cinema {
  static constexpr int users = 120, films = 120, tastes = 4;

  static double stars(Index film) { return film == 0 ? 1 : film / tastes % 2 == 1 ? 4.5 : 3.5; }

  static Data empty(const RelationOptions& kind) {
    Data data;
    data.add_relation("y", {"user", "film"}, kind);
    return data;
  }

  static void rate(Data& data, const std::string& user, Index taste, Random& random) {
    const bool rated = !data.schema().relations()[0].is_links();
    const std::vector<Index> order = random.permutation(films / tastes - 1);
    for (const Index k : std::span(order).first(12)) {
      const Index film = (k + 1) * tastes + taste;
      data.add("y", {user, id(film)}, rated ? stars(film) + 0.5 * (random.below(3) - 1) : 1);
    }
  }

  static Data data(const RelationOptions& kind) {
    Random random(0);
    Data all = empty(kind);
    for (Index user = 0; user < users; ++user) {
      rate(all, id(user), user % tastes, random);
      if (user > 3 && !all.schema().relations()[0].is_links()) all.add("y", {id(user), "0"}, 1);
    }
    return all;
  }

  static bool suits(const std::vector<Completion>& top, Index taste) {
    return top.size() == 5 && std::ranges::all_of(top, [&](const Completion& film) {
             return film.id != "0" && std::stoi(film.id) % tastes == taste;
           });
  }
};

}  // namespace relational_test
