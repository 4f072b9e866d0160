#include "documents/formats/markup.h"

#include <libxml/HTMLparser.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <ranges>
#include <vector>

#include "base/fail.h"
#include "base/limits.h"
#include "documents/formats/html_tree.h"

namespace quoth {
namespace {

std::string_view to_view(const xmlChar* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}
std::string_view to_view(const xmlChar* begin, const xmlChar* end) {
  return {reinterpret_cast<const char*>(begin), static_cast<std::size_t>(end - begin)};
}

// Old pages often leave these open, so they count less toward the nesting limit.
bool is_often_unclosed(std::string_view name) {
  return is_any_of(name, {"font", "b", "i", "u", "a", "span", "center"});
}

struct ParserState {
  Markup kind;
  const ByteSource& source;
  MarkupHandler& handler;
  xmlParserCtxt* context = nullptr;
  HtmlElementStack html_elements{[this](std::string_view name) { end_element(name); }};
  std::vector<std::pair<std::string_view, std::string_view>> attributes = {};
  int depth = 0;
  int unclosed_depth = 0;
  // The depth of the element that the handler excluded, or 0.
  int skipped_depth = 0;
  std::exception_ptr exception = nullptr;

  // An exception must not propagate through libxml2.
  template <class Callback>
  static void invoke_safely(void* user_data, const Callback& callback) {
    ParserState& state = *static_cast<ParserState*>(user_data);
    try {
      if (!state.exception) callback(state);
    } catch (...) {
      state.exception = std::current_exception();
    }
  }

  void start_element(std::string_view name) {
    ++depth;
    if (kind == Markup::html && is_often_unclosed(name)) ++unclosed_depth;
    check_nesting_depth(std::max(depth - unclosed_depth, depth / 16));
    if (skipped_depth == 0 && !handler.on_start_element({name, attributes})) skipped_depth = depth;
    attributes.clear();
  }

  void end_element(std::string_view name) {
    if (skipped_depth == 0) handler.on_end_element(name);
    if (kind == Markup::html && is_often_unclosed(name)) --unclosed_depth;
    if (skipped_depth == depth--) skipped_depth = 0;
  }

  static void on_text(void* user_data, const xmlChar* text, int size) {
    invoke_safely(user_data, [&](ParserState& state) {
      if (state.skipped_depth == 0)
        state.handler.on_text(to_view(text, text + size), xmlSAX2GetLineNumber(state.context));
    });
  }

  // After an exception the input ends, which stops the parser.
  static int on_read(void* user_data, char* buffer, int size) {
    std::size_t count = 0;
    invoke_safely(user_data, [&](ParserState& state) {
      count = state.source({buffer, static_cast<std::size_t>(size)});
    });
    return static_cast<int>(count);
  }
};

// With no handler for declarations, no entity can be defined or fetched.
xmlSAXHandler create_sax_handler(Markup kind) {
  xmlSAXHandler sax{};
  sax.initialized = XML_SAX2_MAGIC;
  sax.characters = sax.ignorableWhitespace = sax.cdataBlock = ParserState::on_text;
  if (kind == Markup::html) {
    sax.startElement = [](void* user_data, const xmlChar* name, const xmlChar** pairs) {
      ParserState::invoke_safely(user_data, [&](ParserState& state) {
        if (!state.html_elements.process_start_tag(to_view(name))) return;
        for (; pairs != nullptr && *pairs != nullptr; pairs += 2)
          state.attributes.emplace_back(to_view(pairs[0]), to_view(pairs[1]));
        state.start_element(to_view(name));
        state.html_elements.close_void_element();
      });
    };
    sax.endElement = [](void* user_data, const xmlChar* name) {
      ParserState::invoke_safely(user_data, [&](ParserState& state) {
        state.html_elements.process_end_tag(to_view(name));
      });
    };
    return sax;
  }
  sax.startElementNs = [](void* user_data, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                          const xmlChar**, int count, int, const xmlChar** fields) {
    ParserState::invoke_safely(user_data, [&](ParserState& state) {
      for (; count-- > 0; fields += 5)
        state.attributes.emplace_back(to_view(fields[0]), to_view(fields[3], fields[4]));
      state.start_element(to_view(name));
    });
  };
  sax.endElementNs = [](void* user_data, const xmlChar* name, const xmlChar*, const xmlChar*) {
    ParserState::invoke_safely(user_data,
                               [&](ParserState& state) { state.end_element(to_view(name)); });
  };
  return sax;
}

}  // namespace

std::string_view Tag::operator[](std::string_view attribute) const {
  for (const auto& [key, value] : attributes) {
    if (key == attribute) return value;
  }
  return "";
}

double Tag::get_number(std::string_view attribute, double default_value) const {
  const std::string_view text = (*this)[attribute];
  double value = default_value;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::abs(value) < 1e9 ? value : default_value;
}

bool Tag::has_attribute(std::string_view attribute) const {
  return std::ranges::contains(std::views::keys(attributes), attribute);
}

void check_nesting_depth(int depth) {
  if (depth > kMaxNesting) fail("it is nested more than {} deep; flatten it", kMaxNesting);
}

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte + 32 : +byte;
  });
}

void parse_markup(Markup kind, const ByteSource& source, MarkupHandler& handler) {
  ParserState state{kind, source, handler};
  const xmlSAXHandler sax = create_sax_handler(kind);
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context(
      (kind == Markup::html ? htmlNewSAXParserCtxt : xmlNewSAXParserCtxt)(&sax, &state),
      xmlFreeParserCtxt);
  if (!context) throw std::bad_alloc();
  state.context = context.get();
  // Quoth's own limits stand in for the library's smaller ones.
  const int options = XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
  xmlFreeDoc(kind == Markup::html
                 ? htmlCtxtReadIO(context.get(), ParserState::on_read, nullptr, &state, nullptr,
                                  "UTF-8", options | HTML_PARSE_IGNORE_ENC | HTML_PARSE_HTML5)
                 : xmlCtxtReadIO(context.get(), ParserState::on_read, nullptr, &state, nullptr,
                                 nullptr, options | XML_PARSE_NO_XXE));
  if (state.exception) std::rethrow_exception(state.exception);
  state.html_elements.close_all();
  const int status = xmlCtxtGetStatus(context.get());
  if ((status & XML_STATUS_CATASTROPHIC_ERROR) != 0 ||
      (kind == Markup::xml && (status & XML_STATUS_NOT_WELL_FORMED) != 0))
    fail("it is damaged; save it again");
}

}  // namespace quoth
