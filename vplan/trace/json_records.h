// Writes plain records as JSON, and reads them back. A schema has:
//
//   Visit(record, field)   Calls `field` with the key and the member of each field of a record, and
//                          with true if the field is left out while it is empty or 0.
//   kAllSparse             Whether every field is.
//   NamesOf(value)         The spellings of an enumeration, in its order.

#ifndef VPLAN_TRACE_JSON_RECORDS_H_
#define VPLAN_TRACE_JSON_RECORDS_H_

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

namespace vplan {

template <typename T, typename Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

// Names, paths and source need not be UTF-8.
inline std::string JsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

template <typename Schema>
class RecordWriter {
 public:
  explicit RecordWriter(llvm::json::OStream& out) : out_(out) {}

  void WriteFields(const auto& record) {
    Schema::Visit(record,
                  [&](llvm::StringRef key, const auto& value, bool sparse = Schema::kAllSparse) {
                    if (sparse && IsAbsent(value)) return;
                    out_.attributeBegin(key);
                    Write(value);
                    out_.attributeEnd();
                  });
  }

 private:
  template <typename T>
  static bool IsAbsent(const T& value) {
    if constexpr (requires { value.empty(); }) return value.empty();
    if constexpr (requires { !value; }) return !value;
    return false;
  }

  template <typename T>
  void Write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      out_.value(value);
    } else if constexpr (std::is_enum_v<T>) {
      out_.value(Schema::NamesOf(value)[static_cast<size_t>(value)]);
    } else {
      out_.object([&] { WriteFields(value); });
    }
  }
  void Write(double value) {
    out_.rawValueBegin() << llvm::format("%.6g", std::isfinite(value) ? value : 1e30);
    out_.rawValueEnd();
  }
  void Write(const std::string& text) { out_.value(JsonText(text)); }
  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(*value);
  }
  template <typename T>
  void Write(const std::vector<T>& items) {
    out_.array([&] {
      for (const T& item : items) Write(item);
    });
  }

  llvm::json::OStream& out_;
};

// Each `Read` says whether the value has the right type.
template <typename Schema>
class RecordReader {
 public:
  // The keys that lead to the bad value.
  const std::string& path() const { return path_; }

  template <typename T>
  bool Read(const llvm::json::Value& in, T& out) {
    if constexpr (std::is_unsigned_v<T>) {
      return Take(in.getAsUINT64(), out) && in.getAsUINT64() == uint64_t{out};
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = Schema::NamesOf(out);
      const auto found = llvm::find(names, in.getAsString().value_or("?"));
      out = static_cast<T>(found - names.begin());
      return found != names.end();
    } else {
      return ReadFields(in.getAsObject(), out);
    }
  }

 private:
  static bool Take(auto value, auto& out) {
    if (value) out = *value;
    return value.has_value();
  }

  bool ReadFields(const llvm::json::Object* object, auto& record) {
    bool ok = object != nullptr;
    Schema::Visit(record, [&](llvm::StringRef key, auto& member, bool = false) {
      const llvm::json::Value* value = ok ? object->get(key) : nullptr;
      if (!value || Read(*value, member)) return;
      ok = false;
      path_ = key.str() + (path_.empty() ? "" : ".") + path_;
    });
    return ok;
  }

  bool Read(const llvm::json::Value& in, bool& out) { return Take(in.getAsBoolean(), out); }
  bool Read(const llvm::json::Value& in, std::string& out) { return Take(in.getAsString(), out); }
  bool Read(const llvm::json::Value& in, double& out) {
    return Take(in.getAsNumber(), out) && std::isfinite(out);
  }
  template <typename T>
  bool Read(const llvm::json::Value& in, std::optional<T>& out) {
    return Read(in, out.emplace());
  }
  template <typename T>
  bool Read(const llvm::json::Value& in, std::vector<T>& out) {
    const llvm::json::Array* items = in.getAsArray();
    return items && llvm::all_of(*items, [&](const llvm::json::Value& item) {
             return Read(item, out.emplace_back());
           });
  }

  std::string path_;
};

}  // namespace vplan

#endif  // VPLAN_TRACE_JSON_RECORDS_H_
