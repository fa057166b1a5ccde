#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QScreen>
#include <csignal>

#include "app/commands.h"
#include "app/terminal.h"
#include "ui/look/theme.h"
#include "ui/window/main_window.h"

namespace cltare {
namespace {

bool has_display() {
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

int show_window(const Arguments& arguments) {
  // So that a write past a file size limit fails with a message, and doesn't end the program.
  std::signal(SIGXFSZ, [](int) {});
  QApplication::setWindowIcon(QIcon(":/cltare.svg"));
  QApplication::setDesktopFileName("org.cltare.cltare");
  MainWindow window(arguments.has_job_flags ? std::optional(arguments.job) : std::nullopt,
                    arguments.listing_timeout);
  // Less room for its frame.
  window.resize(window.size().boundedTo(window.screen()->availableSize() - QSize(8, 36)));
  if (arguments.input) window.open(QFile::decodeName(arguments.input->c_str()));
  window.show();
  return QApplication::exec();
}

int gui_main(std::span<char*> words) {
  const Arguments arguments = parse_gui_arguments(words);
  if (arguments.command == Arguments::Command::none) return 0;
  check_options(arguments.job);
  if (arguments.png_folder) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Servers have no XDG_RUNTIME_DIR, which Qt would warn of though nothing here needs it.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
      if (type == QtFatalMsg || type == QtCriticalMsg) print_message(message.toStdString());
    });
  } else if (!has_display()) {
    throw Failure(ErrorCode::bad_argument,
                  "There is no display for the window. Use `cltare-gui --export-png DIR` or `cltare run`.");
  }
  int count = 1;  // The flags are ours, so Qt sees only the program's name.
  const QApplication application(count, words.data());
  apply_look();
  return arguments.png_folder ? export_png_command(arguments) : show_window(arguments);
}

}  // namespace
}  // namespace cltare

int main(int argc, char** argv) {
  return cltare::guarded(false, [&] { return cltare::gui_main(std::span(argv, argc)); });
}
