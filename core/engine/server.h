#pragma once

namespace cltare {

/// The body of `cltare engine`: answers the requests on stdin. It ends the process when stdin closes,
/// and returns only if no session started it.
void serve_requests();

}  // namespace cltare
