#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace cltare {

/// An open file or pipe, closed with its owner.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// False, with errno set, unless all of it was written.
  [[nodiscard]] bool write_all(std::string_view bytes) const;

  /// Waits for some bytes. Empty at the end; none, with errno set, after an error.
  [[nodiscard]] std::optional<std::string> read_some() const;

 private:
  int number_ = -1;
};

/// Empty if it can't be read.
std::string content_of(const std::filesystem::path& path);

/// The text for the current errno.
std::string system_error_text();

}  // namespace cltare
