// Events, and the other calls at which timestamps are collected.
#include "core/layer/collector.h"
#include "core/layer/hook.h"

namespace cltare::layer {

using pool::Type;

void hook_events() {
  hook<CLTARE_SLOT(clCreateUserEvent)>([](auto& call, cl_event made, auto...) {
    has_asynchronous_code = true;
    call.write(Type::user_event, handle_of(made));
  });
  layered.clSetUserEventStatus = [](cl_event event, cl_int status) {
    TimedCall call(ApiFunction::clSetUserEventStatus);
    call.give_site();
    const cl_int result = call.run(below.clSetUserEventStatus, event, status);
    call.succeeded() ? call.write(Type::user_signal, handle_of(event)) : call.write();
    return result;
  };
  hook<CLTARE_SLOT(clWaitForEvents)>([](auto& call, cl_int, cl_uint count, const cl_event* events) {
    call.follow_with(LayerWork::commands, [&] {
      call.write_with_events(Type::wait, {events, count});
      collect_after_wait(*call.journal(), nullptr, 0, {events, count});
    });
  });
  hook<CLTARE_SLOT(clSetEventCallback)>([](auto& call, auto...) {
    has_asynchronous_code = true;
    call.write();
  });
  // So that the layer's own reference doesn't show, once the command has ended.
  layered.clGetEventInfo = [](cl_event event, cl_event_info what, size_t room, void* value, size_t* size) {
    if (what == CL_EVENT_REFERENCE_COUNT) collect_before_release(nullptr);
    TimedCall call(ApiFunction::clGetEventInfo);
    if (call.journal() != nullptr && call.journal()->is_about_to_fold()) call.give_site();
    const cl_int result = call.run(below.clGetEventInfo, event, what, room, value, size);
    call.write_query(what);
    // A program can wait by asking.
    if (result == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr &&
        *static_cast<cl_int*>(value) <= CL_COMPLETE)
      call.follow_with(LayerWork::commands, [&] { collect_after_wait(*call.journal(), nullptr); });
    return result;
  };
  layered.clReleaseContext = [](cl_context context) {
    collect_before_release(nullptr);
    TimedCall call(ApiFunction::clReleaseContext);
    const cl_int result = call.run(below.clReleaseContext, context);
    call.write();
    return result;
  };
}

}  // namespace cltare::layer
