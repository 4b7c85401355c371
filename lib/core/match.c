#include "match.h"

#include <string.h>

#include "error.h"

gint
pxl_match_device (
    const gchar *const *names, const gchar *wanted, GError **error)
{
  g_autoptr (GString) listing = g_string_new (NULL);
  g_autofree gchar *part = g_ascii_strdown (wanted, -1);
  guint64 index;
  /* A larger number is a model number, as in device=4090. */
  gboolean is_index =
      g_ascii_string_to_unsigned (wanted, 10, 0, 99, &index, NULL);

  for (guint i = 0; names[i]; i++) {
    g_autofree gchar *name = g_ascii_strdown (names[i], -1);

    if (is_index ? index == i : strstr (name, part) != NULL)
      return (gint) i;
    g_string_append_printf (listing, "%s%u: %s", i ? "; " : "", i, names[i]);
  }
  g_set_error (error, PXL_ERROR, PXL_ERROR_NOT_FOUND,
      "device=%s matches nothing. Give an index or part of a name from: %s.",
      wanted, listing->str);
  return -1;
}
