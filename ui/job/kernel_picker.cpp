#include "ui/job/kernel_picker.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>

#include "core/model/error.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

// The built-in kernels come first, then the chosen file if there is one, and last the entry that asks for
// one.
constexpr int file_position = static_cast<int>(Kernel::file);

QString name_or_path(const std::string& text) {
  try {
    const Kernel kernel = parse_kernel(text);
    return kernel == Kernel::file ? QFileInfo(QString::fromStdString(text)).absoluteFilePath()
                                  : to_qt(word(kernel));
  } catch (const Failure&) {
    return to_qt(word(Kernel::tuned));  // The settings hold a name that is no kernel.
  }
}

}  // namespace

KernelPicker::KernelPicker()
    : dropdown_(new QComboBox), local_(new QLineEdit), beside_tuned_(new QCheckBox("Bes&ide tuned")) {
  for (int position = 0; position < file_position; ++position)
    dropdown_->addItem(to_qt(word(static_cast<Kernel>(position))));
  dropdown_->addItem("Your file…");
  dropdown_->setObjectName("Kernel choice");
  dropdown_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  dropdown_->setMinimumContentsLength(7);
  local_->setObjectName("Local size");
  local_->setAccessibleName("Local size");
  local_->setPlaceholderText("local WxH");
  local_->setToolTip("The local size, such as 16x16. Empty leaves it to the driver.");
  local_->setFixedWidth(fontMetrics().horizontalAdvance(local_->placeholderText()) + 16);
  beside_tuned_->setObjectName("Beside tuned");
  beside_tuned_->setToolTip("Also run the tuned kernel, and show its bar beside this kernel's.");

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{dropdown_, local_, beside_tuned_})
    row->addWidget(part);
  setFocusProxy(dropdown_);

  connect(dropdown_, &QComboBox::activated, this, [this](int position) {
    if (position == dropdown_->count() - 1) {
      ask_for_file();
    } else {
      choose(position < file_position ? dropdown_->currentText() : dropdown_->currentData().toString());
    }
    Q_EMIT changed();
  });
  connect(local_, &QLineEdit::textEdited, this, &KernelPicker::changed);
  connect(beside_tuned_, &QCheckBox::clicked, this, &KernelPicker::changed);
}

void KernelPicker::write_to(JobOptions& options) const {
  options.kernel = kernel_.toStdString();
  options.local.reset();
  if (!local_->isHidden() && !local_->text().trimmed().isEmpty())
    options.local = local_->text().toStdString();
  options.beside_tuned = beside_tuned_->isChecked();
}

void KernelPicker::set_options(const JobOptions& options) {
  choose(name_or_path(options.kernel));
  local_->setText(to_qt(options.local.value_or("")));
  beside_tuned_->setChecked(options.beside_tuned);
}

void KernelPicker::choose(const QString& kernel) {
  kernel_ = kernel;
  const Kernel kind = from_word<Kernel>(kernel.toStdString()).value_or(Kernel::file);
  if (kind == Kernel::file) {
    if (dropdown_->count() == file_position + 1) dropdown_->insertItem(file_position, {});
    dropdown_->setItemText(file_position, to_qt(QFileInfo(kernel).fileName().toStdString()));
    dropdown_->setItemData(file_position, kernel);
  }
  dropdown_->setCurrentIndex(static_cast<int>(kind));
  dropdown_->setToolTip(kind == Kernel::file ? as_markup(kernel + "\nEach run reads it again.") : QString());
  local_->setVisible(kind == Kernel::file);
  beside_tuned_->setVisible(kind != Kernel::tuned);
}

void KernelPicker::ask_for_file() {
  const QString path =
      QFileDialog::getOpenFileName(this, "Choose a kernel", {}, "OpenCL C (*.cl);;All files (*)");
  choose(path.isEmpty() ? kernel_ : path);
}

}  // namespace cltare
