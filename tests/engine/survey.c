/* The CPU's histograms and the extremes of its blocks, against counting pixel
 * by pixel. A threshold seldom moves when a few counts are wrong, so the tests
 * of whole lists would miss that. */
#include "cpu/instruction-sets.h"
#include "engines.h"

/* Grey frames, with a mask unless that is NULL. */
typedef struct
{
  guint width, height, sample_bytes, row_words;
  gboolean is_signed, finds_smallest;
  guint8 *now, *then;
  guint32 *mask;
} Frames;

/* Each byte is one of the @n_bins from @lowest on. */
static guint8 *
draw_bytes (GRand *rand, gsize n, guint lowest, guint n_bins)
{
  guint8 *bytes = g_malloc (n);

  for (gsize i = 0; i < n; i++)
    bytes[i] = (guint8) (lowest + g_rand_int (rand) % n_bins);
  return bytes;
}

static gint
sample_at (const Frames *frames, const guint8 *bytes, gsize i)
{
  return frames->sample_bytes == 1 ? bytes[i]
                                   : bytes[2 * i] | bytes[2 * i + 1] << 8;
}

static void
survey_naively (
    const Frames *frames, gint lowest, guint32 *histogram, gint32 *extremes)
{
  for (guint y = 0; y < frames->height; y++) {
    for (guint x = 0; x < frames->width; x++) {
      gsize i = (gsize) y * frames->width + x;
      gint32 *extreme = &extremes[y * ((frames->width + 63) / 64) + x / 64];
      gint value = sample_at (frames, frames->now, i) -
          (frames->is_signed ? sample_at (frames, frames->then, i) : 0);

      if (!frames->mask ||
          frames->mask[y * frames->row_words + x / 32] >> x % 32 & 1)
        histogram[value - lowest]++;
      if (x % 64 == 0 ||
          (frames->finds_smallest ? value < *extreme : value > *extreme))
        *extreme = value;
    }
  }
}

static void
check_survey (const PxlRowLoops *loops, const Frames *frames)
{
  guint bytes = frames->sample_bytes, max = bytes == 1 ? 255 : 65535;
  guint stride = frames->width * bytes;
  gsize n_bins = frames->is_signed ? 2 * max + 1 : max + 1;
  gsize n_blocks = (gsize) (frames->width + 63) / 64 * frames->height;
  g_autofree guint32 *counts = g_new0 (guint32, 2 * n_bins);
  g_autofree gint32 *extremes = g_new0 (gint32, 2 * n_blocks);
  PxlRowSurvey survey = { .histogram = counts,
    .extremes = extremes,
    .finds_smallest = frames->finds_smallest };
  PxlRowInput input = { .mask = frames->mask,
    .region = { .right = frames->width,
        .bottom = frames->height,
        .row_words = frames->row_words,
        .mask_row_words = frames->mask ? frames->row_words : 0 } };

  input.view.rule = (PxlRule){
    .layout = { PXL_PACKING_SAMPLES, bytes, bytes, .max = max },
    .reduce = PXL_REDUCE_FIRST,
    .difference =
        frames->is_signed ? PXL_DIFFERENCE_SIGNED : PXL_DIFFERENCE_NONE,
  };
  for (guint c = 0; c < 3; c++) {
    input.view.frame.origin[c] = frames->now;
    input.view.reference.origin[c] = frames->then;
    input.view.frame.stride_bytes[c] = stride;
    input.view.reference.stride_bytes[c] = stride;
  }
  loops->survey (&input, &survey, 0, frames->height);
  survey_naively (frames, frames->is_signed ? -(gint) max : 0, counts + n_bins,
      extremes + n_blocks);
  g_assert_cmpmem (counts, n_bins * sizeof *counts, counts + n_bins,
      n_bins * sizeof *counts);
  g_assert_cmpmem (extremes, n_blocks * sizeof *extremes, extremes + n_blocks,
      n_blocks * sizeof *extremes);
}

/* The large frames fill the narrow counters of the AVX-512 histogram several
 * times over, and a flat frame fills them soonest. */
static void
surveys_match_plain_counting (gconstpointer loops)
{
  const guint bin_counts[] = { 1, 3, 70, 256 };
  g_autoptr (GRand) rand = seeded_rand (1);

  for (guint i = 0; i < rounds (64); i++) {
    guint n_bins = bin_counts[i % 4];
    guint lowest = g_rand_int (rand) % (257 - n_bins);
    Frames frames = {
      .width = (guint) g_rand_int_range (rand, i < 16 ? 800 : 1, 1200),
      .height = i < 16 ? 300 : (guint) g_rand_int_range (rand, 1, 9),
      .sample_bytes = i % 32 < 24 ? 1 : 2,
      .is_signed = i / 4 % 2 != 0,
      .finds_smallest = g_rand_boolean (rand),
    };
    gsize n_bytes = (gsize) frames.width * frames.height * frames.sample_bytes;

    frames.row_words = (frames.width + 31) / 32;
    frames.now = draw_bytes (rand, n_bytes, lowest, n_bins);
    frames.then = draw_bytes (rand, n_bytes, 256 - lowest - n_bins, n_bins);
    if (i % 3 == 2)
      frames.mask = (guint32 *) draw_bytes (
          rand, sizeof (guint32) * frames.row_words * frames.height, 0, 256);
    check_survey (loops, &frames);
    g_free (frames.now);
    g_free (frames.then);
    g_free (frames.mask);
  }
}

int
main (int argc, char **argv)
{
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];
  guint n_sets = pxl_instruction_sets_list (sets);

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < n_sets; i++) {
    g_autofree gchar *prefix = g_strconcat ("/cpu/", sets[i].name, NULL);

    add_test (prefix, "surveys_match_plain_counting", sets[i].rows,
        surveys_match_plain_counting);
  }
  return g_test_run ();
}
