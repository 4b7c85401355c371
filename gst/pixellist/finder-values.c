#include "finder-values.h"

#include <gst/pixellist/pixellist-finder.h>
#include <string.h>

#define FAIL(error, code, ...)                           \
  (g_set_error (error, GST_PIXEL_LIST_FINDER_ERROR,      \
       GST_PIXEL_LIST_FINDER_ERROR_##code, __VA_ARGS__), \
      FALSE)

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
const gchar *
pxl_finder_nearest_word (const gchar *word, const GPtrArray *words)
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

static gboolean
refuse_type (
    GParamSpec *spec, const gchar *wanted, const GValue *given, GError **error)
{
  g_autofree gchar *text = G_VALUE_HOLDS_BOXED (given)
      ? g_strdup ("an object of this type")
      : g_strdup_value_contents (given);

  return FAIL (error, TYPE, "%s takes %s, not %s.", spec->name, wanted, text);
}

static gboolean
holds_integer (const GValue *value)
{
  return G_VALUE_HOLDS_INT (value) || G_VALUE_HOLDS_UINT (value) ||
      G_VALUE_HOLDS_INT64 (value) || G_VALUE_HOLDS_UINT64 (value);
}

/* Returns FALSE if the property is not a number. */
static gboolean
get_range (GParamSpec *spec, gdouble *least, gdouble *most)
{
  if (G_IS_PARAM_SPEC_INT (spec)) {
    *least = G_PARAM_SPEC_INT (spec)->minimum;
    *most = G_PARAM_SPEC_INT (spec)->maximum;
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    *least = G_PARAM_SPEC_UINT (spec)->minimum;
    *most = G_PARAM_SPEC_UINT (spec)->maximum;
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    *least = G_PARAM_SPEC_DOUBLE (spec)->minimum;
    *most = G_PARAM_SPEC_DOUBLE (spec)->maximum;
  } else {
    return FALSE;
  }
  return TRUE;
}

static gboolean
convert_number (GParamSpec *spec, gdouble least, gdouble most,
    const GValue *given, GValue *converted, GError **error)
{
  gboolean is_whole = !G_IS_PARAM_SPEC_DOUBLE (spec);
  g_auto (GValue) real = G_VALUE_INIT;
  gdouble number;

  if (!holds_integer (given) && !G_VALUE_HOLDS_DOUBLE (given) &&
      !G_VALUE_HOLDS_FLOAT (given))
    return refuse_type (
        spec, is_whole ? "a whole number" : "a number", given, error);
  g_value_transform (given, g_value_init (&real, G_TYPE_DOUBLE));
  number = g_value_get_double (&real);
  /* Written so that NaN fails too. */
  if (!(number >= least && number <= most))
    return FAIL (error, VALUE,
        "%s=%.12g is out of range. Give a number from %.12g to %.12g.",
        spec->name, number, least, most);
  if (is_whole && number != (gdouble) (gint64) number)
    return FAIL (error, TYPE, "%s takes a whole number, not %.12g. Round it.",
        spec->name, number);
  return g_value_transform (&real, converted);
}

static gboolean
convert_choice (
    GParamSpec *spec, const GValue *given, GValue *converted, GError **error)
{
  GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;
  const gchar *word =
      G_VALUE_HOLDS_STRING (given) ? g_value_get_string (given) : NULL;
  const GEnumValue *chosen = NULL;
  g_autoptr (GPtrArray) nicks = g_ptr_array_new ();
  g_autoptr (GString) wanted = g_string_new ("one of");

  /* Newer GLib's own lookup forgives capitals and underscores. A program that
   * relied on that would fail on an older system. */
  for (guint i = 0; i < choices->n_values; i++) {
    if (g_strcmp0 (word, choices->values[i].value_nick) == 0)
      chosen = &choices->values[i];
  }
  if (G_VALUE_HOLDS (given, spec->value_type))
    chosen = g_enum_get_value (choices, g_value_get_enum (given));
  if (chosen) {
    g_value_set_enum (converted, chosen->value);
    return TRUE;
  }

  for (guint i = 0; i < choices->n_values; i++) {
    const gchar *nick = choices->values[i].value_nick;

    g_ptr_array_add (nicks, (gpointer) nick);
    g_string_append_printf (wanted, "%s \"%s\"", i ? "," : "", nick);
  }
  if (!word)
    return refuse_type (spec, wanted->str, given, error);
  return FAIL (error, VALUE,
      "%s cannot be \"%s\". Did you mean \"%s\"? It takes %s.", spec->name,
      word, pxl_finder_nearest_word (word, nicks), wanted->str);
}

gboolean
pxl_finder_convert_value (
    GParamSpec *spec, const GValue *given, GValue *converted, GError **error)
{
  GType type = spec->value_type;
  gdouble least, most;

  g_value_init (converted, type);
  if (get_range (spec, &least, &most))
    return convert_number (spec, least, most, given, converted, error);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return convert_choice (spec, given, converted, error);
  /* A device may be given by its index, although the property is a string. */
  if (G_VALUE_HOLDS (given, type) ||
      (g_str_equal (spec->name, "device") && holds_integer (given)))
    return g_value_transform (given, converted);
  return refuse_type (spec,
      type == G_TYPE_BOOLEAN        ? "true or false"
          : type == G_TYPE_STRING   ? "a string"
          : type == GST_TYPE_SAMPLE ? "an image"
                                    : g_type_name (type),
      given, error);
}
