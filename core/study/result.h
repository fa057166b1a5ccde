// What a study found, in a form that the window, the pictures, the text, JSON and CSV all take as it is. Its
// text is printable.
#pragma once

#include <variant>

#include "core/model/key_figure.h"
#include "core/study/study.h"

namespace cltare {

/// A further value of a point, under its name in JSON and CSV.
struct Figure {
  std::string_view name;
  std::variant<Nanos, double, bool> value;
};

struct Point {
  std::string series;  ///< Begins with a device's id.
  std::optional<std::int64_t> x;
  std::string label;
  Estimate time;
  std::vector<Figure> figures;
  std::optional<Budget> steady;
};

struct Axis {
  enum class Unit : std::uint8_t { plain, nanoseconds, bytes, percent };

  std::string title;
  Unit unit = Unit::plain;
  bool is_log = false;
  std::vector<std::string> rows;  ///< Names for the positions 0, 1, ... from the top, in place of a scale.
};

struct Dot {
  double x = 0;
  double y = 0;
  /// The interval: along y, or along x in a chart of rows.
  double low = 0;
  double high = 0;
  std::string text;
  std::optional<std::size_t> trial;  ///< Whose timeline it opens.
  double tail = 0;                   ///< Where a thin line ends, or 0.
};

struct Curve {
  /// A guide is not measured, and a mark singles out another curve's dot.
  enum class Style : std::uint8_t { solid, dashed, dots, hollow_dots, guide, mark };

  std::string name;
  std::size_t colour = 0;
  Style style = Style::solid;
  std::vector<Dot> dots;
};

/// Has curves or bars.
struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::vector<Bar> bars;
};

/// Charts that are shown side by side.
struct View {
  std::string name;
  std::vector<Chart> charts;
};

struct Cell {
  std::string text;
  std::optional<std::size_t> trial;
};

struct Table {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
  std::string alignment;  ///< An 'l' or an 'r' for each column. Those past its end are 'r'.
};

struct StudyResult {
  std::string answer;  ///< One sentence.
  std::string x_unit;  ///< Empty if the points have no x.
  std::vector<Point> points;
  std::vector<Point> batch_points;  ///< The size study's second sweep, whose x is a count of multiplies.
  std::vector<View> views;
  std::vector<Table> tables;
  std::vector<std::string> notes;      ///< Sentences that qualify the answer.
  std::vector<KeyFigure> key_figures;  ///< The gist of the answer.
  std::vector<SplitPoint> splits;      ///< The split study's, for the curve of the same job.
};

/// For any study: running, stopped or cut off.
StudyResult result_of(const Study& study);

/// "Is this device worth it?"
std::string_view question_of(StudyKind kind);

/// What is run, without what the study varies: "multiply, f32, tuned kernel, pageable transfers".
std::string describe_subject(const StudyInfo& info);

}  // namespace cltare
