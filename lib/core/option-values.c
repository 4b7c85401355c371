#include "option-values.h"

#include <math.h>
#include <string.h>

#include "error.h"

#define FAIL(error, code, ...) \
  PXL_FAIL (error, PXL_ERROR_OPTION_##code, __VA_ARGS__)

/* The length of the longest common subsequence, ignoring case. */
static gsize
count_common_letters (const gchar *a, const gchar *b)
{
  gsize n = strlen (b);
  g_autofree gsize *row = g_new0 (gsize, n + 1);

  for (; *a; a++) {
    gsize diagonal = 0;

    for (gsize i = 1; i <= n; i++) {
      gsize above = row[i];

      row[i] = g_ascii_tolower (*a) == g_ascii_tolower (b[i - 1])
          ? diagonal + 1
          : MAX (above, row[i - 1]);
      diagonal = above;
    }
  }
  return row[n];
}

/* Words are ranked by the share of their letters that they have in common.
 * Unlike an edit distance, that also leads from "thresh" to "threshold". */
static const gchar *
find_nearest_word (const gchar *word, const GPtrArray *words)
{
  const gchar *nearest = NULL;
  gdouble best = -1;

  for (guint i = 0; i < words->len; i++) {
    const gchar *other = words->pdata[i];
    gdouble share = (gdouble) count_common_letters (word, other) /
        (gdouble) (strlen (word) + strlen (other));

    if (share > best) {
      best = share;
      nearest = other;
    }
  }
  return nearest;
}

/* One given value on its way into the options. */
typedef struct
{
  const PxlGiven *given;
  /* Its name as the table spells it, and as errors do. */
  const gchar *key, *name;
  gchar separator;
} Setting;

static gboolean
refuse_type (const Setting *setting, const gchar *wanted, GError **error)
{
  const gchar *quote = setting->given->kind == PXL_GIVEN_TEXT ? "\"" : "";

  return FAIL (error, TYPE, "%s takes %s, not %s%s%s.", setting->name, wanted,
      quote, setting->given->text, quote);
}

static gboolean
set_number (const PxlOption *option, gpointer field, const Setting *setting,
    GError **error)
{
  gboolean is_whole =
      option->type == PXL_OPTION_INT || option->type == PXL_OPTION_UINT;
  gdouble number = setting->given->number;

  if (setting->given->kind != PXL_GIVEN_NUMBER)
    return refuse_type (
        setting, is_whole ? "a whole number" : "a number", error);
  /* Written so that NaN fails too. */
  if (!(number >= option->least && number <= option->most))
    return FAIL (error, VALUE,
        "%s=%.12g is out of range. Give a number from %.12g to %.12g.",
        setting->name, number, option->least, option->most);
  if (is_whole && number != floor (number))
    return FAIL (error, TYPE, "%s takes a whole number, not %.12g. Round it.",
        setting->name, number);
  pxl_option_store (option, field, number);
  return TRUE;
}

static gboolean
set_choice (const PxlOption *option, gpointer field, const Setting *setting,
    GError **error)
{
  const gchar *word =
      setting->given->kind == PXL_GIVEN_TEXT ? setting->given->text : NULL;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GString) wanted = g_string_new ("one of");

  for (const PxlChoice *choice = option->choices; choice->name; choice++) {
    if (g_strcmp0 (word, choice->name) == 0) {
      pxl_option_store (option, field, choice->value);
      return TRUE;
    }
    g_string_append_printf (
        wanted, "%s \"%s\"", names->len ? "," : "", choice->name);
    g_ptr_array_add (names, (gpointer) choice->name);
  }
  if (!word)
    return refuse_type (setting, wanted->str, error);
  return FAIL (error, VALUE,
      "%s cannot be \"%s\". Did you mean \"%s\"? It takes %s.", setting->name,
      word, find_nearest_word (word, names), wanted->str);
}

/* A device may be given by its index. */
static gboolean
set_text (gchar **field, const Setting *setting, GError **error)
{
  const PxlGiven *given = setting->given;
  gboolean is_index = g_str_equal (setting->key, "device") &&
      given->kind == PXL_GIVEN_NUMBER && given->number == floor (given->number);

  g_clear_pointer (field, g_free);
  if (is_index)
    *field = g_strdup_printf ("%.0f", given->number);
  else if (given->kind == PXL_GIVEN_TEXT)
    *field = g_strdup (given->text);
  return *field || given->kind == PXL_GIVEN_NOTHING ||
      refuse_type (setting, "a string", error);
}

static gboolean
set_option (PxlOptions *options, const PxlOption *option,
    const Setting *setting, GError **error)
{
  gpointer field = G_STRUCT_MEMBER_P (options, option->offset);
  PxlGivenKind kind = setting->given->kind;

  options->is_given[option - pxl_option_table] = kind != PXL_GIVEN_NOTHING;
  switch (option->type) {
    case PXL_OPTION_BOOLEAN:
      pxl_option_store (option, field, setting->given->number != 0);
      return kind == PXL_GIVEN_BOOLEAN ||
          refuse_type (setting, "true or false", error);
    case PXL_OPTION_CHOICE:
      return set_choice (option, field, setting, error);
    case PXL_OPTION_TEXT:
      return set_text (field, setting, error);
    case PXL_OPTION_FILE:
      return kind == PXL_GIVEN_NOTHING || kind == PXL_GIVEN_TEXT ||
          refuse_type (setting, "a string", error);
    case PXL_OPTION_IMAGE:
      return kind == PXL_GIVEN_NOTHING || kind == PXL_GIVEN_IMAGE ||
          refuse_type (setting, "an image", error);
    default:
      return set_number (option, field, setting, error);
  }
}

static gboolean
is_switched_on (const PxlOptions *options, PxlStep step)
{
  return step <= PXL_STEP_POINTS ||
      (step == PXL_STEP_BLOBS && options->finds_blobs) ||
      (step == PXL_STEP_TRACKS && options->finds_tracks);
}

/* The name is misspelt, or belongs to a step that is switched off. */
static gboolean
refuse_name (const Setting *setting, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *nearest = NULL;

  for (const PxlOption *option = pxl_option_table; option->name; option++) {
    gboolean of_blobs = option->step == PXL_STEP_BLOBS;

    if (option->step == PXL_STEP_LINE)
      continue;
    if (g_str_equal (option->name, setting->key))
      return FAIL (error, NAME,
          "%s is a property of %s, which is switched off. Set %s to true.",
          setting->name, of_blobs ? "pixellistblobs" : "pixellisttrack",
          of_blobs ? "blobs" : "track");
    g_ptr_array_add (names, (gpointer) option->name);
  }
  nearest = g_strdup (find_nearest_word (setting->key, names));
  return FAIL (error, NAME,
      "There is no property \"%s\" to set. Did you mean \"%s\"?", setting->name,
      g_strdelimit (nearest, "-", setting->separator));
}

/* It sets either the finder's own options, or all that are switched on. A name
 * that several steps have is set in each of them. */
static gboolean
set_given (PxlOptions *options, const PxlGiven *given, gchar separator,
    gboolean only_finders, GError **error)
{
  g_autofree gchar *key = g_strdelimit (g_strdup (given->name), "_", '-');
  g_autofree gchar *name = g_strdelimit (g_strdup (key), "-", separator);
  const Setting setting = { given, key, name, separator };
  gboolean is_known = FALSE;

  for (const PxlOption *option = pxl_option_table; option->name; option++) {
    if (!g_str_equal (option->name, key) ||
        !(only_finders ? option->step == PXL_STEP_FINDER
                       : is_switched_on (options, option->step)))
      continue;
    if (!set_option (options, option, &setting, error))
      return FALSE;
    is_known = TRUE;
  }
  return is_known || only_finders || refuse_name (&setting, error);
}

PxlOptions *
pxl_options_from_given (
    const PxlGiven *given, guint n_given, gchar separator, GError **error)
{
  g_autoptr (PxlOptions) options = pxl_options_new ();

  /* The finder's own options decide which others there are. */
  for (guint i = 0; i < n_given; i++)
    if (!set_given (options, &given[i], separator, TRUE, error))
      return NULL;
  if (options->finds_tracks && !options->finds_blobs) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_OPTION_VALUE,
        "track needs blobs. Set both to true, or neither.");
    return NULL;
  }
  for (guint i = 0; i < n_given; i++)
    if (!set_given (options, &given[i], separator, FALSE, error))
      return NULL;
  return g_steal_pointer (&options);
}

static gboolean
set_given_in_step (
    PxlOptions *options, PxlStep step, const PxlGiven *given, GError **error)
{
  g_autofree gchar *key = g_strdelimit (g_strdup (given->name), "_", '-');
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *nearest = NULL;

  for (const PxlOption *option = pxl_option_table; option->name; option++) {
    if (option->step != step)
      continue;
    if (g_str_equal (option->name, key))
      return set_option (
          options, option, &(Setting){ given, key, given->name, '_' }, error);
    g_ptr_array_add (names, (gpointer) option->name);
  }
  nearest = g_strdup (find_nearest_word (key, names));
  return FAIL (error, NAME,
      "There is no keyword \"%s\" here. Did you mean \"%s\"?", given->name,
      g_strdelimit (nearest, "-", '_'));
}

PxlOptions *
pxl_options_for_step (
    PxlStep step, const PxlGiven *given, guint n_given, GError **error)
{
  g_autoptr (PxlOptions) options = pxl_options_new ();

  for (guint i = 0; i < n_given; i++)
    if (!set_given_in_step (options, step, &given[i], error))
      return NULL;
  return g_steal_pointer (&options);
}
