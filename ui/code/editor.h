// Opens a file at a line, in the editor that the user chose, or else the one that they seem to use.
#pragma once

#include <QString>

class QWidget;

namespace cltare {

/// A command line in which %f stands for the file and %l for the line. Empty if no editor is found.
QString editor_command();

/// Asks for that command line, and keeps it. False if the user cancelled.
bool choose_editor(QWidget* parent);

/// Gives what went wrong, or nothing.
QString open_in_editor(const QString& file, std::uint32_t line, QWidget* parent);

}  // namespace cltare
