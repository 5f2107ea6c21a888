#pragma once

#include <string_view>

namespace sca::io::detail {

inline constexpr std::string_view report_style = R"css(
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1120px; padding: 32px 16px 64px; background: #f5f6f8;
  color: #1c2330; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word;
  font-variant-numeric: tabular-nums; print-color-adjust: exact }
h1 { margin: 0; font-size: 30px; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 40px 0 4px; font-size: 22px }
h3 { margin: 0 0 6px; font-size: 18px }
h4 { margin: 16px 0 6px; font-size: 12px; letter-spacing: .06em; text-transform: uppercase }
p { margin: 6px 0 14px; max-width: 88ch }
p, h4, dt, small, figcaption { color: #525c6c }
small { font-size: 13px; font-weight: 400 }
a { color: inherit }
.say { color: #1c2330; font-size: 17px }
.row { display: grid; gap: 16px 32px; align-items: start;
  grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
.row > * { min-width: 0 }
.card { margin-bottom: 16px; padding: 18px; border: 1px solid #dfe3e9; border-radius: 10px;
  background: #fff }
.rules { display: grid; grid-template-columns: max-content 1fr; gap: 12px 14px }
.rules > :nth-child(odd) { font-weight: 600 }
.rules p { margin: 0 }
.tag { padding: 2px 8px; border-radius: 12px; font-size: 12px; white-space: nowrap;
  background: #eceef2; color: #525c6c }
.unseen, .agrees { background: #d9f2e3; color: #14603a }
.seen, .partly { background: #fdeccb; color: #7a4b00 }
.differs { background: #fbdcdc; color: #97222c }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 10px 0 }
dt { font-size: 13px }
dd { margin: 0; font-size: 24px; font-weight: 600 }
.dot { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50% }
.bars { display: grid; grid-template-columns: fit-content(55%) 1fr max-content; gap: 2px 12px;
  align-items: center; font-size: 14px }
.bars span:nth-child(3n) { text-align: right }
.bars i { display: block; height: 12px; border-radius: 3px }
table { width: 100%; margin-bottom: 18px; border-collapse: collapse; table-layout: fixed;
  font-size: 13px; break-inside: avoid }
caption { padding-bottom: 2px; text-align: left; color: #525c6c }
th, td { padding: 3px 8px 3px 0; border-bottom: 1px solid #e9ecf0; text-align: left;
  vertical-align: top }
td:first-child { color: #525c6c }
tr > :first-child { width: 28% }
tr > :last-child { width: 62px; padding-right: 0; text-align: right }
figure { margin: 0 }
figcaption, .legend { font-size: 13px }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 6px 0 }
svg { display: block; max-width: 100%; font-size: 11px; fill: #525c6c }
.names { fill: #1c2330; stroke: #fff; stroke-width: 3; paint-order: stroke; font-size: 12px }
.rule { fill: none; stroke: #dfe3e9 }
)css";

}  // namespace sca::io::detail
