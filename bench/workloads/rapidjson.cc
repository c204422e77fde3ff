// RapidJSON parses and writes indented articles. Its SSE4.2 code skips spaces and scans strings.
// Its headers have errors in templates that are never used, so those must stay unparsed.
// packages: rapidjson-dev
// flags: -fdelayed-template-parsing
// simd: -DRAPIDJSON_SSE42
#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include "bench/host/workload.h"

namespace {

rapidjson::StringBuffer file;
rapidjson::Document articles;

void WriteArticle(rapidjson::PrettyWriter<rapidjson::StringBuffer>& writer) {
  writer.StartObject();
  writer.Key("id");
  writer.Uint(random_below(1 << 30));
  writer.Key("title");
  writer.String(prose(10 + random_below(50), 3));
  writer.Key("body");
  writer.String(prose(40 + random_below(600), 3));
  writer.Key("tags");
  writer.StartArray();
  for (int left = random_below(5); left > 0; left--) writer.String(prose(4 + random_below(10), 3));
  writer.EndArray();
  writer.EndObject();
}

}  // namespace

SETUP() {
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(file);
  writer.StartArray();
  for (int i = 0; i < 1500; i++) WriteArticle(writer);
  writer.EndArray();
  articles.Parse(file.GetString());
}

STEP(parse) {
  rapidjson::Document document;
  require(!document.Parse(file.GetString()).HasParseError(), "the JSON does not parse");
  for (const auto& article : document.GetArray()) {
    output(article["body"].GetString(), article["body"].GetStringLength());
  }
}

STEP(write) {
  rapidjson::StringBuffer text;
  rapidjson::Writer<rapidjson::StringBuffer> writer(text);
  articles.Accept(writer);
  output(text.GetString(), text.GetSize());
}
