#include <gmock/gmock.h>

#include <cmath>

#include "core/engine/launch_pacer.h"
#include "core/engine/verifier.h"

namespace cltare {
namespace {

/// Fills C by naive summation over the first `depth` of k, with each input passed through `load`.
template <class Real, class Load = std::identity>
std::span<Real> multiply(const Matrices& matrices, std::int64_t depth, Load load = {}) {
  const auto [m, n, k] = matrices.shape();
  const auto* a = reinterpret_cast<const Real*>(matrices.all().a.data());
  const auto* b = reinterpret_cast<const Real*>(matrices.all().b.data());
  auto* c = reinterpret_cast<Real*>(matrices.all().c.data());
  for (std::int64_t index = 0; index < m * n; ++index) {
    Real sum = 0;
    for (std::int64_t i = 0; i < depth; ++i) sum += load(a[index / n * k + i]) * load(b[i * n + index % n]);
    c[index] = sum;
  }
  return {c, static_cast<std::size_t>(m * n)};
}

template <class Real>
Real to_half_precision(Real value) {
  int exponent = 0;
  const Real significand = std::frexp(value, &exponent);
  return std::ldexp(std::round(significand * 2048), exponent - 11);
}

template <class Real>
void check_verifier(const Shape& shape, Precision precision) {
  SCOPED_TRACE(format_shape(shape));
  const Matrices matrices(shape, precision, 7);
  const Verifier verifier(matrices, 11);
  poison(matrices.all().c);
  EXPECT_TRUE(verifier.check()) << "never written";
  multiply<Real>(matrices, shape.k - 1);
  EXPECT_TRUE(verifier.check()) << "a dropped k";
  multiply<Real>(matrices, shape.k, to_half_precision<Real>);
  EXPECT_TRUE(verifier.check()) << "half-precision inputs";

  const std::span<Real> c = multiply<Real>(matrices, shape.k);
  EXPECT_FALSE(verifier.check()) << "naive summation";
  const std::int64_t index = std::ssize(c) * 2 / 3;
  for (const Real wrong_value : {Real{0}, Real{NAN}, Real{INFINITY}}) {
    c[index] = wrong_value;
    const WrongElement wrong = verifier.check().value();
    EXPECT_EQ(wrong.row * shape.n + wrong.column, index);
    EXPECT_EQ(wrong.wrong_rows, 1);
  }
}

TEST(Verifier, AcceptsNaiveSummationAndRejectsEachFault) {
  for (const Shape& shape :
       {Shape{1, 1, 1}, {257, 129, 65}, {3, 1024, 1024}, {2, 2048, 4096}, {8, 8, 100'000}, {2, 100'000, 1}}) {
    check_verifier<float>(shape, Precision::f32);
    check_verifier<double>(shape, Precision::f64);
  }
}

TEST(Verifier, AcceptsManyRowsOfOneElement) {
  for (const std::int64_t k : {1, 2, 3, 40}) {
    const Matrices matrices({300'000, 1, k}, Precision::f32, k);
    multiply<float>(matrices, k);
    EXPECT_FALSE(Verifier(matrices, 1).check()) << k;
  }
}

TEST(Verifier, RejectsSinglePrecisionInADoubleJob) {
  const Matrices matrices({8, 8, 64}, Precision::f64, 1);
  multiply<double>(matrices, 64, [](double value) { return static_cast<float>(value); });
  EXPECT_TRUE(Verifier(matrices, 2).check());
}

TEST(Matrices, SpanMinusOneToOne) {
  const Matrices matrices({100, 1, 100}, Precision::f32, 1);
  const auto [least, most] =
      std::ranges::minmax(std::span(reinterpret_cast<const float*>(matrices.all().a.data()), 10'000));
  EXPECT_THAT(least, testing::AllOf(testing::Ge(-1), testing::Lt(-0.99)));
  EXPECT_THAT(most, testing::AllOf(testing::Lt(1), testing::Gt(0.99)));
}

TEST(LaunchPacer, CoversEachGroupOnceInShortLaunches) {
  const Block whole{0, 0, 64, 50};
  constexpr double flops_a_group = 2.7e8;
  for (const double gflops : {5.0, 300.0, 40'000.0}) {
    LaunchPacer pacer;
    std::vector<int> visits(whole.groups());
    int launches = 0;
    for (Block block = pacer.next(whole, {}, flops_a_group, 1); block.groups() > 0;
         block = pacer.next(whole, block, flops_a_group, 1)) {
      for (std::int64_t index = 0; index < block.groups(); ++index) {
        ++visits.at((block.row + index / block.columns) * whole.columns + block.column +
                    index % block.columns);
      }
      const double flops = flops_a_group * static_cast<double>(block.groups());
      const auto time = static_cast<Nanos>(flops / gflops);
      EXPECT_LE(time, launches++ == 0 ? second / 2 : LaunchPacer::target + millisecond);
      pacer.observe(flops, time);
    }
    EXPECT_THAT(visits, testing::Each(1));
    if (gflops > 10'000) {
      EXPECT_LE(launches, 8) << "a fast GPU soon gets large launches";
    }
  }
}

}  // namespace
}  // namespace cltare
