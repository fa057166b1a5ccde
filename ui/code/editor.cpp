#include "ui/code/editor.h"

#include <QFileInfo>
#include <QInputDialog>
#include <QProcess>
#include <QStandardPaths>

#include "ui/look/settings.h"

namespace cltare {
namespace {

constexpr const char* editor_setting = "program/editor";

/// Each with the way in which it takes a line.
const QStringList editors_with_windows{"code --goto %f:%l",
                                       "codium --goto %f:%l",
                                       "zed %f:%l",
                                       "subl %f:%l",
                                       "qtcreator -client %f:%l",
                                       "clion --line %l %f",
                                       "pycharm --line %l %f",
                                       "kate --line %l %f",
                                       "geany +%l %f",
                                       "gnome-text-editor +%l %f",
                                       "gedit +%l %f",
                                       "xed +%l %f",
                                       "pluma +%l %f",
                                       "mousepad --line %l %f",
                                       "gvim +%l %f",
                                       "emacs +%l %f"};
const QStringList editors_in_terminals{"vi", "vim", "nvim", "nano", "micro", "hx", "joe", "mcedit", "editor"};

bool is_on_path(const QString& command) {
  return !QStandardPaths::findExecutable(command.section(' ', 0, 0)).isEmpty();
}

/// From $VISUAL or $EDITOR. Empty for one that needs a terminal, if there is none.
QString command_for(const QString& editor) {
  const QString name = QFileInfo(QProcess::splitCommand(editor).value(0)).fileName();
  if (name.isEmpty()) return {};
  for (const QString& known : editors_with_windows) {
    if (known.section(' ', 0, 0) == name) return editor + known.mid(name.size());
  }
  if (!editors_in_terminals.contains(name)) return editor + " +%l %f";
  return is_on_path("x-terminal-emulator") ? "x-terminal-emulator -e " + editor + " +%l %f" : QString();
}

}  // namespace

QString editor_command() {
  for (const QString& command :
       {open_settings().value(editor_setting).toString().trimmed(),
        command_for(qEnvironmentVariable("VISUAL")), command_for(qEnvironmentVariable("EDITOR"))}) {
    if (!command.isEmpty()) return command;
  }
  const auto installed = std::ranges::find_if(editors_with_windows, is_on_path);
  return installed != editors_with_windows.end() ? *installed : QString();
}

bool choose_editor(QWidget* parent) {
  bool is_accepted = false;
  const QString command = QInputDialog::getText(
      parent, "Choose an editor",
      "The command that opens a file, with %f for the file and %l for the line:", QLineEdit::Normal,
      editor_command(), &is_accepted);
  if (is_accepted) open_settings().setValue(editor_setting, command);
  return is_accepted;
}

QString open_in_editor(const QString& file, std::uint32_t line, QWidget* parent) {
  // A recording can come from anyone, and an absolute path can't pass for an option.
  if (const QFileInfo info(file); !info.isAbsolute() || !info.isFile())
    return "There is no file " + file + " on this machine.";
  if (editor_command().isEmpty() && (!choose_editor(parent) || editor_command().isEmpty())) return {};
  const QString command = editor_command();
  QStringList words = QProcess::splitCommand(command.contains("%f") ? command : command + " %f");
  const QString program = words.takeFirst();
  for (QString& word : words) word.replace("%l", QString::number(line)).replace("%f", file);
  return QProcess::startDetached(program, words)
             ? QString()
             : "The editor " + program + " could not be started. Choose another.";
}

}  // namespace cltare
