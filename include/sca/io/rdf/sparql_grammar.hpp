#pragma once

#include <tao/pegtl.hpp>

// The part of SPARQL 1.1 that is supported. One token decides each choice, so no action is ever
// undone, and an error is at the first token that does not fit.
namespace sca::io::detail::sparql {

using namespace tao::pegtl;

enum class Wanted {
  form,
  prefix,
  iri,
  selection,
  group,
  predicate,
  object,
  more,
  close,
  count,
  comparison,
  end
};

/// Matches nothing. Its action throws.
template <Wanted>
struct Refuse : success {};
template <class Rule, Wanted what>
using Expect = sor<Rule, Refuse<what>>;

struct Gap : star<sor<space, seq<one<'#'>, star<not_one<'\n', '\r'>>>>> {};
template <class... Rules>
using Token = seq<Rules..., Gap>;
template <char mark>
using Mark = Token<one<mark>>;

struct Letter : utf8::ranges<'a', 'z', 'A', 'Z', '0', '9', '_', '_', 0xB7, 0xB7, 0xC0, 0x1FFF,
                             0x2070, 0x218F, 0x2C00, 0x2FEF, 0x3001, 0xEFFFF> {};
struct NameLetter : sor<Letter, one<'-'>> {};
/// A name may hold dots, but a last one ends the pattern.
template <class Rule>
using Dotted = seq<Rule, star<star<one<'.'>>, Rule>>;
template <char... letters>
using Keyword = seq<istring<letters...>, not_at<sor<NameLetter, one<':'>>>>;

struct CodePoint : sor<seq<one<'u'>, rep<4, xdigit>>, seq<one<'U'>, rep<8, xdigit>>> {};
/// Wider than SPARQL's, as a plain id may hold spaces.
struct IriText
    : seq<one<'<'>, star<sor<seq<one<'\\'>, CodePoint>, not_one<'<', '>', '\\', '\n'>>>, one<'>'>> {
};
struct PrefixText : seq<not_at<digit>, opt<Dotted<NameLetter>>, one<':'>> {};
struct LocalEscape : seq<one<'\\'>, one<'_', '~', '.', '-', '!', '$', '&', '\'', '(', ')', '*', '+',
                                        ',', ';', '=', '/', '?', '#', '@', '%'>> {};
struct LocalLetter : sor<NameLetter, one<':'>, seq<one<'%'>, xdigit, xdigit>, LocalEscape> {};
struct FullIri : IriText {};
struct PrefixedName : seq<PrefixText, opt<Dotted<LocalLetter>>> {};
struct Iri : sor<FullIri, PrefixedName> {};

struct Escape : seq<one<'\\'>, sor<one<'t', 'b', 'n', 'r', 'f', '"', '\'', '\\'>, CodePoint>> {};
template <char quote>
using ShortString =
    seq<one<quote>, star<sor<Escape, not_one<quote, '\\', '\n', '\r'>>>, one<quote>>;
template <char quote>
using LongString = seq<three<quote>, until<three<quote>, sor<Escape, not_one<'\\'>>>>;
struct String : sor<LongString<'"'>, LongString<'\''>, ShortString<'"'>, ShortString<'\''>> {};
struct Language : seq<plus<alpha>, star<one<'-'>, plus<alnum>>> {};
struct Datatype : seq<two<'^'>, Gap, Expect<Iri, Wanted::iri>> {};
struct Literal : seq<String, opt<Gap, sor<seq<one<'@'>, Language>, Datatype>>> {};

struct Sign : opt<one<'+', '-'>> {};
struct Exponent : seq<one<'e', 'E'>, Sign, plus<digit>> {};
struct Number : seq<Sign,
                    sor<seq<star<digit>, one<'.'>, plus<digit>>,
                        seq<plus<digit>, opt<one<'.'>, at<Exponent>>>>,
                    opt<Exponent>, not_at<Letter>> {};
struct Boolean : sor<Keyword<'t', 'r', 'u', 'e'>, Keyword<'f', 'a', 'l', 's', 'e'>> {};

struct VariableText : seq<one<'?', '$'>, plus<Letter>> {};
struct Variable : VariableText {};
struct Blank : seq<string<'_', ':'>, Dotted<NameLetter>> {};
struct TypeWord : seq<one<'a'>, not_at<sor<NameLetter, one<':'>>>> {};

struct Properties;
struct Anonymous : one<'['> {};
struct Bracketed : seq<Token<Anonymous>, opt<Properties>, Expect<Mark<']'>, Wanted::close>> {};
struct Node : Token<sor<Variable, Blank, Iri, Literal, Number, Boolean>> {};
struct Object : Expect<sor<Bracketed, Node>, Wanted::object> {};
struct Property : seq<Token<sor<Variable, Iri, TypeWord>>, list<Object, Mark<','>>> {};
struct Properties : seq<Property, star<Mark<';'>, opt<Property>>> {};
struct Triples
    : sor<seq<Bracketed, opt<Properties>>, seq<Node, Expect<Properties, Wanted::predicate>>> {};

struct Operand : Expect<Token<sor<Variable, Iri, Literal, Number, Boolean>>, Wanted::comparison> {};
struct Operator : sor<one<'='>, string<'!', '='>> {};
struct Comparison : seq<Operand, Expect<Token<Operator>, Wanted::comparison>, Operand> {};
struct Filter
    : seq<Token<Keyword<'f', 'i', 'l', 't', 'e', 'r'>>, Expect<Mark<'('>, Wanted::comparison>,
          list<Comparison, Token<two<'&'>>>, Expect<Mark<')'>, Wanted::comparison>> {};
struct Block : opt<Triples, star<Mark<'.'>, Triples>, opt<Mark<'.'>>> {};
struct Group
    : seq<Mark<'{'>, Block, star<Filter, opt<Mark<'.'>>, Block>, Expect<Mark<'}'>, Wanted::more>> {
};

struct BaseIri : IriText {};
struct Base : seq<Token<Keyword<'b', 'a', 's', 'e'>>, Expect<Token<BaseIri>, Wanted::iri>> {};
struct DeclaredPrefix : PrefixText {};
struct DeclaredIri : IriText {};
struct Prefix
    : seq<Token<Keyword<'p', 'r', 'e', 'f', 'i', 'x'>>,
          Expect<Token<DeclaredPrefix>, Wanted::prefix>, Expect<Token<DeclaredIri>, Wanted::iri>> {
};

struct Distinct : Keyword<'d', 'i', 's', 't', 'i', 'n', 'c', 't'> {};
struct Selected : VariableText {};
struct Select : seq<Token<Keyword<'s', 'e', 'l', 'e', 'c', 't'>>, opt<Token<Distinct>>,
                    Expect<sor<Mark<'*'>, plus<Token<Selected>>>, Wanted::selection>> {};
struct Ask : Keyword<'a', 's', 'k'> {};
struct Count : plus<digit> {};
struct Limit : seq<Token<Keyword<'l', 'i', 'm', 'i', 't'>>, Expect<Token<Count>, Wanted::count>> {};
struct Skipped : plus<digit> {};
struct Offset
    : seq<Token<Keyword<'o', 'f', 'f', 's', 'e', 't'>>, Expect<Token<Skipped>, Wanted::count>> {};

struct Query
    : seq<opt<utf8::bom>, Gap, star<sor<Prefix, Base>>,
          Expect<sor<Select, Token<Ask>>, Wanted::form>,
          opt<Token<Keyword<'w', 'h', 'e', 'r', 'e'>>>, Expect<Group, Wanted::group>,
          opt<sor<seq<Limit, opt<Offset>>, seq<Offset, opt<Limit>>>>, Expect<eof, Wanted::end>> {};

}  // namespace sca::io::detail::sparql
