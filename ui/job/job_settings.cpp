#include "ui/job/job_settings.h"

#include <array>

#include "ui/look/settings.h"

namespace cltare {
namespace {

constexpr auto text_settings = std::to_array<std::pair<const char*, std::string JobOptions::*>>({
    {"job/workload", &JobOptions::workload},
    {"job/capture", &JobOptions::capture},
    {"job/batch", &JobOptions::batch},
    {"job/precision", &JobOptions::precision},
    {"job/kernel", &JobOptions::kernel},
    {"job/transfer", &JobOptions::transfer},
    {"job/repeat", &JobOptions::repeat},
    {"job/cores", &JobOptions::cores},
});

}  // namespace

JobOptions load_job_settings() {
  const QSettings settings = open_settings();
  JobOptions options;
  for (const auto& [key, field] : text_settings) {
    if (settings.contains(key)) options.*field = settings.value(key).toString().toStdString();
  }
  for (const QString& id : settings.value("job/devices").toStringList())
    options.devices.push_back(id.toStdString());
  if (settings.contains("job/size")) options.size = settings.value("job/size").toString().toStdString();
  if (settings.contains("job/split")) options.split = settings.value("job/split").toString().toStdString();
  if (const QString local = settings.value("job/local").toString(); !local.isEmpty())
    options.local = local.toStdString();
  options.beside_tuned = settings.value("job/beside_tuned").toBool();
  options.cold = settings.value("job/cold").toBool();
  return options;
}

void save_job_settings(const JobOptions& options) {
  QSettings settings = open_settings();
  for (const auto& [key, field] : text_settings)
    settings.setValue(key, QString::fromStdString(options.*field));
  QStringList ids;
  for (const std::string& id : options.devices) ids.push_back(QString::fromStdString(id));
  settings.setValue("job/devices", ids);
  if (options.size) settings.setValue("job/size", QString::fromStdString(*options.size));
  if (options.split) settings.setValue("job/split", QString::fromStdString(*options.split));
  settings.setValue("job/local", QString::fromStdString(options.local.value_or("")));
  settings.setValue("job/beside_tuned", options.beside_tuned);
  settings.setValue("job/cold", options.cold);
}

}  // namespace cltare
