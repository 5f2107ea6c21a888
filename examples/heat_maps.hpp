#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sca/support/eigen.hpp>
#include <string>
#include <vector>

/// Square matrices of one size, drawn side by side. Each is shaded against its own largest entry.
struct HeatMaps {
  std::string title;
  std::vector<Eigen::MatrixXd> matrices;
};

/// From 0 to 1. The root keeps small entries visible.
inline Eigen::MatrixXd shades(const Eigen::MatrixXd& matrix) {
  return (matrix.cwiseAbs() / matrix.cwiseAbs().maxCoeff()).cwiseSqrt();
}

/// One character stands for three rows and two columns.
inline void print(std::ostream& out, const HeatMaps& maps) {
  const char* const ink[] = {"·", "░", "▒", "▓", "█"};
  const sca::Index size = maps.matrices[0].rows();
  out << maps.title << '\n';
  for (sca::Index row = 0; row + 3 <= size; row += 3) {
    for (const Eigen::MatrixXd& matrix : maps.matrices) {
      const Eigen::MatrixXd shade = shades(matrix);
      for (sca::Index column = 0; column + 2 <= size; column += 2) {
        out << ink[std::lround(4 * shade.block(row, column, 3, 2).maxCoeff())];
      }
      out << ' ';
    }
    out << '\n';
  }
}

inline void write_svg(std::ostream& out, const std::vector<HeatMaps>& rows) {
  const sca::Index size = rows[0].matrices[0].rows();
  const sca::Index width = std::ssize(rows[0].matrices) * (size + 2) + 2;
  const sca::Index height = std::ssize(rows) * (size + 6) + 2;
  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << width << ' ' << height
      << "' width='" << 6 * width << "' height='" << 6 * height
      << "' shape-rendering='crispEdges' font-family='sans-serif' font-size='2.8'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  sca::Index top = 6;
  for (const HeatMaps& maps : rows) {
    out << "<text x='2' y='" << top - 1 << "'>" << maps.title << "</text>\n";
    sca::Index left = 2;
    for (const Eigen::MatrixXd& matrix : maps.matrices) {
      const Eigen::MatrixXd shade = shades(matrix);
      out << "<g transform='translate(" << left << ' ' << top << ")' fill='#ffd24a'>\n<rect width='"
          << size << "' height='" << size << "' fill='#14142b'/>\n";
      for (sca::Index cell = 0; cell < shade.size(); ++cell) {
        const double opacity = std::round(20 * shade(cell)) / 20;
        if (opacity == 0) continue;
        out << "<rect x='" << cell / size << "' y='" << cell % size
            << "' width='1' height='1' opacity='" << opacity << "'/>\n";
      }
      out << "</g>\n";
      left += size + 2;
    }
    top += size + 6;
  }
  out << "</svg>\n";
}
