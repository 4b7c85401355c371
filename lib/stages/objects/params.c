/* Turns a plan into the numbers that the model of the scene works with. */
#include "objects.h"

#include <math.h>

/* The value of sigma at which the model's tolerances hold as they are. */
#define USUAL_SIGMA 5

static void
describe_samples (PxlCellReader *reader, const PxlPlan *plan)
{
  const PxlFrame *frame = plan->frame;
  gboolean is_colour = plan->objects.reads_colour;

  reader->layout = plan->rule.layout;
  reader->reduce = plan->rule.reduce;
  if (is_colour && frame->with_chroma) {
    PxlYuvConversion conversion = pxl_frame_describe_yuv (frame);

    reader->source = PXL_CELLS_FROM_YUV;
    for (guint c = 0; c < 3; c++)
      reader->samples[c] = conversion.samples[c];
    return;
  }
  reader->source = plan->rule.reduce == PXL_REDUCE_FIRST ? PXL_CELLS_FROM_GREY
      : is_colour                                        ? PXL_CELLS_FROM_RGB
                  : PXL_CELLS_FROM_CHANNEL;
  for (guint c = 0; c < 3; c++) {
    gboolean is_rgb = reader->source == PXL_CELLS_FROM_RGB;
    guint plane = is_rgb ? frame->shape.format.plane[c] : plan->plane[c];

    reader->samples[c] =
        (PxlYuvSamples){ (gint32) (is_rgb ? frame->shape.format.offset_bytes[c]
                                          : plan->rule.offset_bytes[c]),
          plane, (guint32) frame->planes[plane].stride_bytes,
          reader->layout.step_bytes, .n_rows = frame->shape.height };
  }
}

/* Returns one code value, as a brightness. */
static gdouble
choose_scales (
    PxlCellReader *reader, const PxlSceneParams *scene, const PxlYuv *yuv)
{
  gboolean is_yuv = reader->source == PXL_CELLS_FROM_YUV;
  guint max = reader->layout.max;

  for (guint c = 0; c < 3; c++) {
    const PxlYuvSamples *samples = &reader->samples[c];
    guint n = pxl_samples_across (scene, samples->x_shift) *
        pxl_samples_across (scene, samples->y_shift);
    guint zero = !is_yuv ? 0 : c == 0 ? yuv->black : (max + 1) / 2;
    guint range = reader->layout.is_q8 ? PXL_WHITE
        : !is_yuv                      ? max
        : c == 0                       ? yuv->white - yuv->black
                                       : yuv->chroma_range;

    reader->zeros[c] = (gint32) (zero * n);
    reader->scales[c] = (gint32) (((gint64) PXL_WHITE << PXL_CELL_SCALE_BITS) /
        ((gint64) range * n));
  }
  return reader->layout.is_q8
      ? PXL_Q8_SCALE >> PXL_CELL_Q8_SHIFT
      : (gdouble) PXL_WHITE / (is_yuv ? yuv->white - yuv->black : max);
}

static gint32
cells_across (guint size, guint each)
{
  return (gint32) ((size + each - 1) / each);
}

/* An object can fill a small region at a stroke, so an upheaval is measured
 * against half of the frame at least. */
static void
lay_out_cells (PxlSceneParams *scene, const PxlPlan *plan)
{
  const PxlRegion *region = &plan->region;
  const PxlShape *shape = &plan->frame->shape;
  const guint32 *mask = plan->mask ? g_bytes_get_data (plan->mask, NULL) : NULL;
  guint size = plan->objects.cell_size;

  *scene = (PxlSceneParams){ .cell_size = (gint32) size,
    .columns = cells_across (region->right - region->left, size),
    .rows = cells_across (region->bottom - region->top, size) };
  scene->zone_columns = cells_across ((guint) scene->columns, PXL_ZONE_CELLS);
  scene->zone_rows = cells_across ((guint) scene->rows, PXL_ZONE_CELLS);
  for (gint32 y = 0; y < scene->rows; y++)
    for (gint32 x = 0; x < scene->columns; x++)
      scene->n_unmasked +=
          !mask || !pxl_cell_is_masked (scene, region, mask, x, y);
  scene->n_in_view = MAX (scene->n_unmasked,
      MIN (shape->width * shape->height / (2 * size * size), PXL_MAX_CELLS));
}

void
pxl_object_params_update (PxlObjectParams *params, const PxlPlan *plan)
{
  const PxlObjectPlan *objects = &plan->objects;
  PxlSceneParams *scene = &params->scene;
  PxlCellReader *reader = &params->reader;
  gdouble code_value;

  if (plan->n_learnt == 0)
    lay_out_cells (scene, plan);
  describe_samples (reader, plan);
  code_value = choose_scales (reader, scene, &plan->frame->yuv);
  /* Only the first frames and the turns of rows depend on the count. */
  scene->frame =
      (guint32) (plan->n_learnt <= G_MAXINT32 ? plan->n_learnt
                                              : plan->n_learnt | 1u << 31);
  scene->code_value = (gint32) lround (code_value);
  scene->is_deep_grey =
      reader->source == PXL_CELLS_FROM_GREY && reader->layout.max > G_MAXUINT8;
  scene->has_any_range = reader->layout.is_q8;
  scene->sensitivity = (gint32) lround (256 * USUAL_SIGMA / objects->sigma);
  scene->least_contrast = objects->threshold < 0
      ? -1
      : (gint32) MIN (objects->threshold * code_value, PXL_WHITE);
  scene->compare = objects->compare;
  scene->patience = MIN (objects->patience, G_MAXUINT16);
}
