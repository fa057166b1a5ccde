#include "app/commands.h"
#include "app/terminal.h"
#include "core/report/device_facts.h"
#include "core/report/json_report.h"
#include "core/session/listing.h"

namespace cltare {

int devices_command(const Arguments& arguments) {
  catch_signals();
  const DeviceList list = list_devices(arguments.listing_timeout, is_interrupted);
  print_result(arguments.json ? devices_json(list) : devices_text(list, arguments.verbose));
  return 0;
}

}  // namespace cltare
