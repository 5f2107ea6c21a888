#pragma once

#include <string_view>

namespace sca::cli {

inline constexpr std::string_view report_style = R"css(
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1120px; padding: 40px 20px 64px; background: #f5f6f8;
  color: #1c2330; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word;
  font-variant-numeric: tabular-nums; print-color-adjust: exact }
h1 { margin: 0; font-size: 32px; letter-spacing: -.02em }
h2 { margin: 44px 0 4px; font-size: 22px }
h3 { margin: 0 0 8px; font-size: 17px }
h4 { margin: 16px 0 6px; font-size: 12px; letter-spacing: .06em; text-transform: uppercase }
p { margin: 4px 0 14px; max-width: 88ch }
p, h4, dt, small { color: #525c6c }
small { margin-left: 10px; font-size: 14px; font-weight: 400 }
nav a { margin-right: 18px; color: #2560b8; text-decoration: none; white-space: nowrap }
.row { display: grid; gap: 16px; align-items: start;
  grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
.row > * { min-width: 0 }
.card { padding: 20px 22px; border: 1px solid #dfe3e9; border-radius: 10px; background: #fff;
  break-inside: avoid }
section > .card { margin-bottom: 16px }
.card > .row { column-gap: 40px }
.row > .card { height: 100% }
.tag { margin-left: 8px; padding: 2px 10px; border-radius: 12px; font-size: 12px;
  white-space: nowrap; vertical-align: 2px }
.unseen { background: #d9f2e3; color: #14603a }
.seen { background: #fdeccb; color: #7a4b00 }
dl { display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px; margin: 0 0 18px }
dt { font-size: 13px }
dd { margin: 0; font-size: 22px; font-weight: 600 }
.dot { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50% }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr max-content; gap: 2px 12px;
  align-items: center; font-size: 14px }
.bars span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.bars span:nth-child(3n) { text-align: right }
.bars i { display: block; height: 12px; border-radius: 3px }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px }
.pairs { width: 100% }
.pairs th, .pairs td { padding: 3px 8px 3px 0; border-bottom: 1px solid #e9ecf0; text-align: left }
.pairs td { overflow-wrap: anywhere }
.pairs tr > :last-child { padding-right: 0; text-align: right; white-space: nowrap }
.shaded { font-size: 13px }
.shaded th { padding: 2px 6px; font-weight: 500; white-space: nowrap }
.shaded th:first-child { text-align: right }
.shaded td { width: 96px; padding: 2px 6px; border: 1px solid #fff; text-align: center }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 10px 0 0; font-size: 13px }
svg { display: block; max-width: 100%; margin: auto; font-size: 11px; fill: #525c6c }
.rule { fill: none; stroke: #dfe3e9 }
)css";

}  // namespace sca::cli
