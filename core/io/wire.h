// Writes and reads any record of schema.h in protocol buffers' wire encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <string>
#include <vector>

#include "core/io/schema.h"

namespace cltare::wire {

/// Limits on one list in one frame. A few bytes can stand for a large record, so without them a small
/// damaged file could fill the memory.
constexpr std::size_t most_rows = 16'384;
template <class Record>
constexpr std::size_t most_entries = Is<Record, Share> || Is<Record, DeviceInfo> ? most_devices
                                     : Is<Record, Frame> || Is<Record, Location> ? 64
                                                                                 : most_rows;

/// In a list stored by columns, the field that gives the number of rows. It comes first.
constexpr protozero::pbf_tag_type row_count_field = 100;

template <class Value>
concept Integer = std::is_integral_v<Value> || std::is_enum_v<Value>;

template <class Value>
constexpr bool is_optional = false;
template <class Value>
constexpr bool is_optional<std::optional<Value>> = true;

template <class Value>
constexpr bool is_list = false;
template <class Value>
constexpr bool is_list<std::vector<Value>> = true;

[[noreturn]] inline void reject(std::string_view reason) {
  throw Failure(ErrorCode::unreadable_file, "is damaged: " + std::string(reason));
}

inline void require(bool condition, const char* complaint) {
  if (!condition) reject(complaint);
}

/// Each column holds differences from the row before, which are small. A column of zeros is left out,
/// except for the first, since the reader expects a byte for each row.
template <Columnar Record>
void write_columns(protozero::pbf_writer& writer, const std::vector<Record>& rows) {
  std::vector<std::vector<std::int64_t>> columns;
  for (const Record& row : rows) {
    fields(row, [&](std::size_t number, auto value) {
      if (columns.size() <= number) columns.resize(number + 1);
      columns[number].push_back(static_cast<std::int64_t>(value));
    });
  }
  writer.add_uint64(row_count_field, rows.size());
  for (protozero::pbf_tag_type number = 1; number < columns.size(); ++number) {
    std::uint64_t previous = 0;
    bool all_zero = true;
    for (std::int64_t& value : columns[number]) {
      all_zero = all_zero && value == 0;
      const auto current = static_cast<std::uint64_t>(value);
      value = static_cast<std::int64_t>(current - std::exchange(previous, current));
    }
    if (number == 1 || !all_zero)
      writer.add_packed_sint64(number, columns[number].begin(), columns[number].end());
  }
}

template <class Record>
void write_record(protozero::pbf_writer& writer, const Record& record);

template <class Value>
void write_field(protozero::pbf_writer& writer, protozero::pbf_tag_type number, const Value& value) {
  // Not protozero's nested writer, which drops a message that has no fields.
  const auto write_nested = [&](auto write) {
    std::string bytes;
    protozero::pbf_writer nested(bytes);
    write(nested);
    writer.add_message(number, bytes);
  };
  if constexpr (Integer<Value>) {
    writer.add_uint64(number, static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<Value, double>) {
    writer.add_double(number, value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    writer.add_string(number, value);
  } else if constexpr (is_optional<Value>) {
    if (value) write_field(writer, number, *value);
  } else if constexpr (!is_list<Value>) {
    write_nested([&](auto& nested) { write_record(nested, value); });
  } else if constexpr (Columnar<typename Value::value_type>) {
    if (!value.empty()) write_nested([&](auto& nested) { write_columns(nested, value); });
  } else {
    for (const auto& entry : value) write_field(writer, number, entry);
  }
}

template <class Alternative, class Variant>
void write_field(protozero::pbf_writer& writer, protozero::pbf_tag_type number,
                 const OneOf<Alternative, Variant>& field) {
  if (const auto* value = std::get_if<Alternative>(&field.variant)) write_field(writer, number, *value);
}

template <class Record>
void write_record(protozero::pbf_writer& writer, const Record& record) {
  fields(record,
         [&](protozero::pbf_tag_type number, const auto& value) { write_field(writer, number, value); });
}

inline void require_type(const protozero::pbf_reader& reader, protozero::pbf_wire_type type) {
  require(reader.wire_type() == type, "a field has the wrong type");
}

template <Columnar Record>
void read_columns(protozero::pbf_reader reader, std::vector<Record>& rows) {
  const std::size_t bytes = reader.length();
  require(reader.next() && reader.tag() == row_count_field, "a list has no length");
  require_type(reader, protozero::pbf_wire_type::varint);
  const std::uint64_t count = reader.get_uint64();
  require(count <= most_rows && count <= bytes, "a list is too long");
  Record zeros;
  fields(zeros, []<class Value>(std::size_t, Value& value) { value = Value{}; });
  rows.assign(count, zeros);
  while (reader.next()) {
    require_type(reader, protozero::pbf_wire_type::length_delimited);
    const protozero::pbf_tag_type column = reader.tag();
    const protozero::data_view differences = reader.get_view();
    if (rows.empty()) continue;
    // The field is found once, and then lies at the same place in every row.
    fields(rows[0], [&]<class Value>(protozero::pbf_tag_type number, Value& first) {
      if (number != column) return;
      const char* next = differences.data();
      const char* end = next + differences.size();
      std::uint64_t current = 0;
      for (Record& row : rows) {
        require(next != end, "a column is too short");
        current +=
            static_cast<std::uint64_t>(protozero::decode_zigzag64(protozero::decode_varint(&next, end)));
        if constexpr (Integer<Value>) {
          const auto offset = reinterpret_cast<char*>(&first) - reinterpret_cast<char*>(rows.data());
          *reinterpret_cast<Value*>(reinterpret_cast<char*>(&row) + offset) = static_cast<Value>(current);
        } else {
          typename Value::Setter{}(row, current != 0);
        }
      }
    });
  }
}

template <class Record>
void read_record(protozero::pbf_reader reader, Record& record);

template <class Value>
void read_field(protozero::pbf_reader& reader, Value& value) {
  if constexpr (Integer<Value>) {
    require_type(reader, protozero::pbf_wire_type::varint);
    value = static_cast<Value>(reader.get_uint64());
  } else if constexpr (std::is_same_v<Value, double>) {
    require_type(reader, protozero::pbf_wire_type::fixed64);
    value = reader.get_double();
  } else if constexpr (std::is_same_v<Value, std::string>) {
    require_type(reader, protozero::pbf_wire_type::length_delimited);
    value = reader.get_string();
  } else if constexpr (is_optional<Value>) {
    typename Value::value_type content{};
    read_field(reader, content);
    value = std::move(content);
  } else if constexpr (!is_list<Value>) {
    require_type(reader, protozero::pbf_wire_type::length_delimited);
    read_record(reader.get_message(), value);
  } else if constexpr (Columnar<typename Value::value_type>) {
    require_type(reader, protozero::pbf_wire_type::length_delimited);
    read_columns(reader.get_message(), value);
  } else {
    require(value.size() < most_entries<typename Value::value_type>, "a list is too long");
    read_field(reader, value.emplace_back());
  }
}

template <class Alternative, class Variant>
void read_field(protozero::pbf_reader& reader, OneOf<Alternative, Variant>& field) {
  read_field(reader, field.variant.template emplace<Alternative>());
}

/// Skips the fields that it doesn't know.
template <class Record>
void read_record(protozero::pbf_reader reader, Record& record) {
  while (reader.next()) {
    const protozero::pbf_tag_type found = reader.tag();
    bool known = false;
    fields(record, [&](protozero::pbf_tag_type number, auto&& value) {
      if (number != found) return;
      known = true;
      read_field(reader, value);
    });
    if (!known) reader.skip();
  }
}

/// One frame's payload.
template <class Record>
std::string encode(const Record& record) {
  std::string payload;
  protozero::pbf_writer writer(payload);
  write_record(writer, record);
  return payload;
}

/// Takes one frame's payload, and throws Failure if it makes no sense.
template <class Record>
Record decode(std::string_view payload) {
  Record record;
  try {
    read_record({payload.data(), payload.size()}, record);
  } catch (const protozero::exception&) {
    reject("a frame's content is malformed");
  }
  return record;
}

}  // namespace cltare::wire
