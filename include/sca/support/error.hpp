#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace sca {

/// What the library throws on bad input. The message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Anything that can be streamed. Hiding its type leaves one function for all the messages.
class MessagePart {
 public:
  MessagePart(const char* text) : value_(text), write_(write_text) {}

  template <class Value>
    requires(!std::is_array_v<Value>)
  MessagePart(const Value& value)
      : value_(static_cast<const void*>(&value)), write_(write_value<Value>) {}

  void write(std::ostream& out) const { write_(out, value_); }

 private:
  static void write_text(std::ostream& out, const void* text) {
    out << static_cast<const char*>(text);
  }

  template <class Value>
  static void write_value(std::ostream& out, const void* value) {
    out << *static_cast<const Value*>(value);
  }

  const void* value_;
  void (*write_)(std::ostream&, const void*);
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(
    std::initializer_list<MessagePart> parts) {
  std::ostringstream message;
  for (const MessagePart& part : parts) part.write(message);
  throw Error(message.str());
}

/// Throws an Error whose message is `parts` streamed in order.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw_error({parts...});
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    throw_error({parts...});
  }
}

}  // namespace detail
}  // namespace sca
