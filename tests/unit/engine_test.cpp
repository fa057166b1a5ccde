#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "core/job/job_options.h"
#include "core/workload/arrays.h"
#include "core/workload/gemm/verifier.h"
#include "core/workload/launch_pacer.h"

namespace cltare {
namespace {

struct Matrices : Arrays {
  Matrices(const Shape& sides, Precision real, std::uint64_t seed)
      : Arrays({{0, sides.m * sides.k}, {0, sides.k * sides.n}, {0, sides.m * sides.n}}, real, seed),
        shape(sides),
        precision(real) {}

  [[nodiscard]] std::optional<WrongElement> check() const {
    return Verifier({shape}, precision, all(), 11).check(0, shape.m);
  }

  Shape shape;
  Precision precision;
};

/// Fills C by naive summation over the first `depth` of k, with each input passed through `load`.
template <class Real, class Load = std::identity>
std::span<Real> multiply(const Matrices& matrices, std::int64_t depth, Load load = {}) {
  const auto [m, n, k] = matrices.shape;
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
  poison(matrices.all().c);
  EXPECT_TRUE(matrices.check()) << "never written";
  multiply<Real>(matrices, shape.k - 1);
  EXPECT_TRUE(matrices.check()) << "a dropped k";
  multiply<Real>(matrices, shape.k, to_half_precision<Real>);
  EXPECT_TRUE(matrices.check()) << "half-precision inputs";

  const std::span<Real> c = multiply<Real>(matrices, shape.k);
  EXPECT_FALSE(matrices.check()) << "naive summation";
  const std::int64_t index = std::ssize(c) * 2 / 3;
  for (const Real wrong_value : {Real{0}, Real{NAN}, Real{INFINITY}}) {
    c[index] = wrong_value;
    const WrongElement wrong = matrices.check().value();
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
    EXPECT_FALSE(matrices.check()) << k;
  }
}

TEST(Verifier, RejectsSinglePrecisionInADoubleJob) {
  const Matrices matrices({8, 8, 64}, Precision::f64, 1);
  multiply<double>(matrices, 64, [](double value) { return static_cast<float>(value); });
  EXPECT_TRUE(matrices.check());
}

/// A job of two parts, whose output `fill` makes right.
template <class Fill>
void check_workload(const Plan& job, Fill fill) {
  SCOPED_TRACE(job.workload);
  const Plan plan = share_out(job, {{}, {}}, {40, 60});
  const BuiltInWorkload& workload = built_in_workload_of(plan);
  const std::vector<Part> parts = parts_of(plan);
  const Arrays arrays(workload.layout(plan, parts.back()), plan.precision, 3);
  const Check check = workload.make_check(plan, arrays.all(), 5);
  poison(arrays.all().c);
  for (const Part& part : parts) {
    EXPECT_TRUE(check(part)) << "never written";
    const Operands own = arrays.part(workload.layout(plan, part));
    const std::span<float> c = elements_of<float>(own.c);
    fill(elements_of<float>(own.a), elements_of<float>(own.b), c);
    EXPECT_EQ(check(part), std::nullopt);
    c.back() -= 0.5F;
    EXPECT_THAT(check(part), testing::Optional(testing::HasSubstr("should be")));
  }
}

TEST(Workloads, EachChecksEachDevicesPart) {
  check_workload({.workload = "vector-add", .shape = {1001, 1, 1}},
                 [](auto a, auto b, auto c) { std::ranges::transform(a, b, c.begin(), std::plus{}); });
  check_workload({.workload = "norm", .shape = {1'000'000, 1, 1}}, [](auto a, auto /*b*/, auto c) {
    double sum = 0;
    for (const float value : a) sum += std::abs(value);
    c[0] = static_cast<float>(sum);
  });
  check_workload({.shape = {2, 1, 1}, .batch = 10}, [](auto a, auto b, auto c) {
    for (std::size_t row = 0; row < c.size(); ++row) c[row] = a[row] * b[row / 2];
  });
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
  constexpr double flops_per_group = 2.7e8;
  for (const double gflops : {5.0, 300.0, 40'000.0}) {
    LaunchPacer pacer;
    std::vector<int> visits(whole.groups());
    int launches = 0;
    for (Block block = pacer.next(whole, {}, flops_per_group, 1); block.groups() > 0;
         block = pacer.next(whole, block, flops_per_group, 1)) {
      for (std::int64_t index = 0; index < block.groups(); ++index) {
        ++visits.at((block.row + index / block.columns) * whole.columns + block.column +
                    index % block.columns);
      }
      const double flops = flops_per_group * static_cast<double>(block.groups());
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
