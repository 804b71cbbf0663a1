/* --metrics-listen, for the daemons that have no HTTP server of their own. */
#ifndef CMD_EXPORTER_H
#define CMD_EXPORTER_H

#include "cli.h"

extern const struct cli_option exporter_options[];

/* If the option was given, say where, and answer GET /metrics until the process exits. */
int exporter_start(struct error *err);

#endif
