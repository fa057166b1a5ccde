// What the lists of advice are made of.
#pragma once

#include <string>

class QHBoxLayout;
class QLabel;
class QVBoxLayout;
class QWidget;

namespace cltare {

/// Makes it wrap within a narrow panel.
QLabel* wrapping(QLabel* label);
/// A column with a hairline above it.
QVBoxLayout* ruled_column(QWidget* owner);
/// The action with its saving beside it, which stands out only if it `is_known`.
QHBoxLayout* advice_heading(QLabel* action, const std::string& saving, bool is_known);

}  // namespace cltare
