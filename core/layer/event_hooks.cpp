// Events, and the other calls at which timestamps are collected.
#include "core/layer/collector.h"
#include "core/layer/hook.h"

namespace cltare::layer {

using pool::Body;
using pool::Type;

void hook_events() {
  hook<CLTARE_SLOT(clCreateUserEvent)>([](auto& call, cl_event made, auto...) {
    has_asynchronous_code = true;
    call.write(Type::user_event, Body().add(handle_of(made)).words());
  });
  hook<CLTARE_SLOT(clSetUserEventStatus)>([](auto& call, cl_int, cl_event event, cl_int) {
    call.write(Type::user_signal, Body().add(handle_of(event)).words());
  });
  hook<CLTARE_SLOT(clWaitForEvents)>([](auto& call, cl_int, cl_uint count, const cl_event* events) {
    Body body;
    // From the last, which is likeliest to end last, in case they don't all fit.
    for (cl_uint index = count; index-- > 0;) body.add(handle_of(events[index]));
    call.write(Type::wait, body.words());
    if (call.journal() != nullptr) collect_after_wait(*call.journal(), nullptr, call.end(), {events, count});
  });
  hook<CLTARE_SLOT(clSetEventCallback)>([](auto& call, auto...) {
    has_asynchronous_code = true;
    call.write();
  });
  // So that the layer's own reference doesn't show, once the command has ended.
  layered.clGetEventInfo = [](cl_event event, cl_event_info what, size_t room, void* value, size_t* size) {
    if (what == CL_EVENT_REFERENCE_COUNT) collect_all();
    TimedCall call(ApiFunction::clGetEventInfo);
    if (call.journal() != nullptr && call.journal()->is_about_to_fold()) call.give_site();
    const cl_int result = call.run(below.clGetEventInfo, event, what, room, value, size);
    call.write_query(what);
    // A program can wait by asking.
    const bool has_ended = result == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS &&
                           value != nullptr && *static_cast<cl_int*>(value) <= CL_COMPLETE;
    if (has_ended && call.journal() != nullptr) collect_after_wait(*call.journal(), nullptr, call.end());
    return result;
  };
  layered.clReleaseContext = [](cl_context context) {
    collect_all();
    TimedCall call(ApiFunction::clReleaseContext);
    const cl_int result = call.run(below.clReleaseContext, context);
    call.write();
    return result;
  };
}

}  // namespace cltare::layer
