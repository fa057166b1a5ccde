#include "ui/window/manual.h"

#include <QBoxLayout>
#include <QDialog>
#include <QFile>
#include <QMessageBox>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>

#include "core/system/own_files.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

class ManualBrowser : public QTextBrowser {
 public:
  /// A picture of the window is as wide as the window.
  QVariant loadResource(int type, const QUrl& name) override {
    constexpr int widest_picture = 900;
    QVariant resource = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return resource;
    const QImage picture = QImage::fromData(resource.toByteArray());
    return picture.scaledToWidth(std::min(picture.width(), widest_picture), Qt::SmoothTransformation);
  }
};

/// Qt gives a Markdown heading no anchor, so a link's fragment is matched as a repository's site would match
/// it.
void scroll_to_heading(QTextBrowser& browser, const QString& fragment) {
  static const QRegularExpression marks("[^\\w -]");
  for (QTextBlock block = browser.document()->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0 ||
        block.text().toLower().remove(marks).replace(' ', '-') != fragment)
      continue;
    browser.moveCursor(QTextCursor::End);
    browser.setTextCursor(QTextCursor(block));
    return;
  }
}

}  // namespace

void show_manual(QWidget& parent) {
  const QString start = QFile::decodeName(own_file("share/doc/cltare/README.md").c_str());
  if (!QFile::exists(start)) {
    QMessageBox::information(&parent, "The manual",
                             as_markup("The manual is not installed: there is no " + start));
    return;
  }
  auto* window = new QDialog(&parent);
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->setWindowTitle("The manual of cltare");
  window->resize(980, parent.height());
  auto* browser = named(new ManualBrowser, "Manual");
  browser->setOpenExternalLinks(true);
  browser->document()->setDocumentMargin(14);
  browser->setSource(QUrl::fromLocalFile(start));
  QObject::connect(browser, &QTextBrowser::sourceChanged, browser,
                   [browser](const QUrl& page) { scroll_to_heading(*browser, page.fragment()); });
  auto* buttons = new QHBoxLayout;
  for (const auto& [text, act] :
       {std::pair("&Back", &QTextBrowser::backward), {"&Contents", &QTextBrowser::home}}) {
    QPushButton* button = make_button(text);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, browser, act);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  QPushButton* close = make_button("Close");
  close->setAutoDefault(false);
  QObject::connect(close, &QPushButton::clicked, window, &QDialog::close);
  buttons->addWidget(close);
  auto* column = new QVBoxLayout(window);
  column->addLayout(buttons);
  column->addWidget(browser);
  window->show();
}

}  // namespace cltare
