/* The ranks of one node, without MPI. They exchange their reports through a socket of the first,
 * which has no file and ends with it. */
#pragma once

#include "drivers/rank/report.h"

struct meeting;

/* All ranks of a launch give the same `name`, and no other launch does at the time. Waits until
 * they have all come. */
struct meeting *meeting_join(const char *name, const struct origin *origin, GError **error);
void meeting_leave(struct meeting *meeting);

typedef struct meeting Meeting;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meeting, meeting_leave)

/* How the error starts if one has left. That rank tells the cause. */
#define MEETING_BROKEN "another rank"

/* Each rank gives its report, and gets those of all, in the order of their ranks. */
GPtrArray *meeting_exchange(const struct meeting *meeting, const struct rank_report *own,
                            GError **error);
