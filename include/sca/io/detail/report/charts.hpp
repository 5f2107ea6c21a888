#pragma once

#include <algorithm>
#include <cmath>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "sca/evaluation/evaluation.hpp"

// Pieces of HTML and SVG. They take names as users wrote them, and escape them.
namespace sca::io::detail {

/// Colours repeat after this many.
inline constexpr Index colour_count = 12;

inline std::string svg(Index width, Index height, std::string_view label,
                       std::string_view content) {
  return std::format(
      R"(<svg viewBox="0 0 {0} {1}" width="{0}" role="img" aria-label="{2}">{3}</svg>)", width,
      height, label, content);
}

/// Text that is safe in an element or a quoted attribute, cut to `most` characters.
inline std::string escaped(std::string_view text, Index most = 100) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_character = (byte & 0xC0U) != 0x80;
    if (starts_character && most-- == 0) return result + "…";
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      result += std::format("&#{};", int{byte});
    } else {
      result += byte < ' ' ? ' ' : c;
    }
  }
  return result;
}

/// Grey for a negative index.
inline std::string_view colour(Index index) {
  static constexpr std::string_view colours[colour_count] = {
      "#2f6fce", "#ee8420", "#259b62", "#d63e4a", "#8657c9", "#1fb0c4",
      "#d9b310", "#e26fb4", "#8a5a3c", "#86b833", "#1f3a68", "#8f1f5c"};
  return index < 0 ? "#b4bac4" : colours[index % colour_count];
}

inline std::string swatch(Index index) {
  return std::format(R"(<i class="dot" style="background:{}"></i>)", colour(index));
}

/// One labelled bar, `length` from 0 to 1, for an element of class "bars".
inline std::string bar(std::string_view name, double length, double share, Index colour_index) {
  return std::format(R"(<span>{0}</span><span><i style="width:{1:.1f}%;)"
                     R"(background:{2}"></i></span><span>{3:.0f}%</span>)",
                     escaped(name), 100 * length, colour(colour_index), 100 * share);
}

inline std::string calibration_chart(const std::vector<Evaluation::Bin>& curve) {
  const auto x = [](double value) { return 50 + 250 * value; };
  const auto y = [](double value) { return 260 - 250 * value; };
  std::string content;
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    content += std::format(R"(<path class="rule" d="M{0} 10V260M50 {1}H300"/>)"
                           R"(<text x="{0}" y="275" text-anchor="middle">{2}</text>)"
                           R"(<text x="44" y="{1}" dy="4" text-anchor="end">{2}</text>)",
                           x(tick), y(tick), tick);
  }
  std::string line;
  for (const Evaluation::Bin& bin : curve) {
    line += std::format("{:.1f},{:.1f} ", x(bin.predicted), y(bin.observed));
    content +=
        std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"><title>)"
                    "Predicted {:.3f}, observed {:.3f}</title></circle>",
                    x(bin.predicted), y(bin.observed), colour(0), bin.predicted, bin.observed);
  }
  content +=
      std::format(R"(<path d="M50 260L300 10" stroke="#8b93a1" stroke-dasharray="4"/>)"
                  R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)"
                  R"(<text x="175" y="294" text-anchor="middle">Predicted probability</text>)"
                  R"svg(<text transform="rotate(-90)" x="-135" y="11" text-anchor="middle">)svg"
                  "Share that is similar</text>",
                  line, colour(0));
  return svg(310, 300, "Calibration curve", content);
}

struct Dot {
  double x, y;  ///< From 0 to 1.
  Index colour_index;
  std::string name;
};

/// Dots are named in their order, wherever there is room. Each link joins two of them.
inline std::string scatter_map(const std::vector<Dot>& dots, const std::vector<Edge>& links) {
  constexpr double width = 440;
  constexpr double height = 330;
  constexpr double margin = 14;
  constexpr Index letters = 20;
  constexpr double letter_width = 6.5;
  constexpr double line_height = 17;
  constexpr std::size_t most_names = 26;
  const auto x = [&](const Dot& dot) { return margin + dot.x * (width - 2 * margin); };
  const auto y = [&](const Dot& dot) { return margin + dot.y * (height - 2 * margin); };
  std::string lines;
  for (const auto [first, second] : links) {
    lines += std::format("M{:.0f} {:.0f}L{:.0f} {:.0f}", x(dots[first]), y(dots[first]),
                         x(dots[second]), y(dots[second]));
  }
  struct Box {
    double left, right, middle;
  };
  std::vector<Box> taken;
  std::string circles;
  std::string names;
  for (const Dot& dot : dots) {
    circles +=
        std::format(R"(<circle cx="{:.0f}" cy="{:.0f}" r="3" fill="{}"><title>{}</title></circle>)",
                    x(dot), y(dot), colour(dot.colour_index), escaped(dot.name, 2 * letters));
    const double length = letter_width * double(std::min(std::ssize(dot.name), letters) + 2);
    const bool leftwards = x(dot) + length > width;
    const Box box{x(dot) - (leftwards ? length : 0), x(dot) + (leftwards ? 0 : length), y(dot)};
    const auto overlaps = [&](const Box& other) {
      return box.left < other.right && other.left < box.right &&
             std::abs(box.middle - other.middle) < line_height;
    };
    if (dot.name.empty() || taken.size() == most_names || std::ranges::any_of(taken, overlaps))
      continue;
    taken.push_back(box);
    names += std::format(R"(<text x="{:.0f}" y="{:.0f}"{}>{}</text>)",
                         x(dot) + (leftwards ? -5 : 5), y(dot) + 4,
                         leftwards ? R"( text-anchor="end")" : "", escaped(dot.name, letters));
  }
  return svg(
      Index(width), Index(height), "Map of the items",
      std::format(
          R"(<path class="rule" d="M.5 .5H{}V{}H.5z{}"/><g fill-opacity=".65">{}</g><g class="names">{}</g>)",
          width - 0.5, height - 0.5, lines, circles, names));
}

}  // namespace sca::io::detail
