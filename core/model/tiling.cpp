#include "core/model/tiling.h"

#include "core/model/plan.h"

namespace cltare {

std::string describe(const Tiling& tiling) {
  return format_shape({tiling.tile_rows, tiling.tile_columns, tiling.depth}) + " tiles, " +
         std::to_string(tiling.rows) + "×" + std::to_string(tiling.columns) + " in registers" +
         (tiling.by_columns ? ", by columns" : "") +
         (tiling.design == TileDesign::thin ? ", for thin matrices" : "");
}

}  // namespace cltare
