#include "core/workload/capture/result_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/workload/devices.h"

namespace cltare {
namespace {

using Match = Agreement::Match;

constexpr std::size_t neighbourhood = 64;

template <class Real>
bool have_same_bits(Real one, Real other) {
  using Bits = std::array<std::byte, sizeof(Real)>;
  return std::bit_cast<Bits>(one) == std::bit_cast<Bits>(other);
}

/// The lower quartile of the sizes of the elements that differ.
template <class Real>
double typical_size(std::span<const Real> found, std::span<const Real> expected) {
  std::array<Real, neighbourhood> sizes{};
  auto end = sizes.begin();
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (!have_same_bits(found[index], expected[index]) && std::isfinite(expected[index]))
      *end++ = std::abs(expected[index]);
  }
  const auto quartile = sizes.begin() + (end - sizes.begin()) / 4;
  std::nth_element(sizes.begin(), quartile, end);
  return *quartile;
}

template <class Real>
double error_of_element(Real found, Real expected, double typical, bool may_be_integer) {
  // A small integer reads as a subnormal number, and a negative one as NaN.
  const auto is_odd = [](Real value) { return std::isnan(value) || std::fpclassify(value) == FP_SUBNORMAL; };
  if (may_be_integer && (is_odd(found) || is_odd(expected))) return INFINITY;
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return 0;
  if (!std::isfinite(found) || !std::isfinite(expected)) return INFINITY;
  return std::abs(static_cast<double>(found) - expected) /
         std::max<double>({std::abs(expected), typical, std::numeric_limits<Real>::min()});
}

/// A solver's step can lie within the tolerance, and then so would any wrong step.
template <class Real>
bool hides_the_step(std::span<const Real> found, std::span<const Real> expected,
                    std::span<const Real> before) {
  double step = 0;
  double error = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const double right = expected[index];
    if (!std::isfinite(right)) continue;
    step += std::abs(right - before[index]);
    const double last_bits = 4 * std::numeric_limits<Real>::epsilon() * std::abs(right);
    error += std::max(std::abs(right - found[index]) - last_bits, 0.0);
  }
  return step > 0 && error > step / 20;
}

template <class Real>
Agreement compare_reals(const CapturedMemory& memory, std::uint64_t offset,
                        std::span<const std::byte> found_bytes, std::span<const std::byte> expected_bytes,
                        std::span<const std::byte> before_bytes, double tolerance) {
  const auto found = elements_of<Real>(found_bytes);
  const auto expected = elements_of<Real>(expected_bytes);
  double typical = 0;
  Agreement all{Match::close};
  std::optional<std::size_t> shown;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (index % neighbourhood == 0) {
      const std::size_t count = std::min(neighbourhood, found.size() - index);
      typical = typical_size(found.subspan(index, count), expected.subspan(index, count));
    }
    if (have_same_bits(found[index], expected[index])) continue;
    const double error = error_of_element(found[index], expected[index], typical, memory.may_hold_integers);
    if (!shown || (all.match == Match::close && error > all.largest_error)) shown = index;
    if (error > tolerance) all.match = Match::differs;
    all.largest_error = std::max(all.largest_error, error);
  }
  if (all.match == Match::close && hides_the_step(found, expected, elements_of<Real>(before_bytes)))
    all.match = Match::differs;
  if (shown) {
    all.difference = fmt::format("{}[{}] is {} and was {} in your program", memory.name,
                                 offset / sizeof(Real) + *shown, found[*shown], expected[*shown]);
  }
  return all;
}

}  // namespace

Agreement compare_piece(const CapturedMemory& memory, std::uint64_t offset, std::span<const std::byte> found,
                        std::span<const std::byte> expected, std::span<const std::byte> before) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(found, expected).in1 - found.begin());
  if (at == found.size()) return {};
  std::optional<Agreement> best;
  if (memory.may_hold_floats && found.size() % sizeof(float) == 0)
    best = compare_reals<float>(memory, offset, found, expected, before, float_tolerance);
  if (memory.may_hold_doubles && found.size() % sizeof(double) == 0 &&
      (!best || best->match == Match::differs)) {
    const Agreement as_doubles =
        compare_reals<double>(memory, offset, found, expected, before, double_tolerance);
    if (!best || as_doubles.match == Match::close) best = as_doubles;
  }
  if (best) return *best;
  return {Match::differs, 0,
          fmt::format("byte {} of {} is {} and was {} in your program", offset + at, memory.name,
                      std::to_integer<int>(found[at]), std::to_integer<int>(expected[at]))};
}

void UnfilledParts::begin_part(std::uint64_t begin) {
  constexpr std::size_t most_spans = 4096;
  if (parts_++ % parts_in_a_span_ != 0) return;
  if (spans_.size() == most_spans) {
    for (std::size_t index = 0; index < most_spans / 2; ++index)
      spans_[index] = {memory_, spans_[2 * index].begin, spans_[2 * index + 1].end};
    spans_.resize(most_spans / 2);
    parts_in_a_span_ *= 2;
  }
  spans_.push_back({memory_, begin});
}

void UnfilledParts::add(std::span<const std::byte> found, std::span<const std::byte> expected) {
  for (std::size_t at = 0; at < found.size(); at += sizeof(float)) {
    const std::span word = found.subspan(at, std::min(sizeof(float), found.size() - at));
    if (!std::ranges::equal(word, expected.subspan(at, word.size()))) {
      if (std::exchange(has_filled_since_part_, false)) begin_part(offset_ + at);
      spans_.back().end = offset_ + at + word.size();
    } else if (std::ranges::count(word, std::byte{0}) < std::ssize(word)) {
      has_filled_ = has_filled_since_part_ = true;
    }
  }
  offset_ += found.size();
}

void add_agreement(Agreement& all, const Agreement& more) {
  if (more.match > all.match || (all.match == Match::close && more.largest_error > all.largest_error))
    all.difference = more.difference;
  all.varies = all.varies || more.varies;
  all.match = std::max(all.match, more.match);
  all.largest_error = std::max(all.largest_error, more.largest_error);
}

std::optional<std::size_t> merge_changes(std::span<std::byte> merged, std::span<const std::byte> before,
                                         std::span<const std::byte> result) {
  std::optional<std::size_t> clash;
  if (std::memcmp(before.data(), result.data(), before.size()) == 0) return clash;
  for (std::size_t index = 0; index < merged.size(); ++index) {
    if (result[index] == before[index]) continue;
    if (merged[index] != before[index] && !clash) clash = index;
    merged[index] = result[index];
  }
  return clash;
}

}  // namespace cltare
