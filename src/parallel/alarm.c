/* Each rank tells the leader once that it has failed or finished, and the leader broadcasts one
 * verdict. So no message is ever left over. */
#include "parallel/alarm.h"

static const double ALL_WELL = -1;

static void post_verdict(struct alarm *alarm)
{
    alarm->decided = true;
    MPI_Ibcast(&alarm->grace, 1, MPI_DOUBLE, 0, alarm->team->communicator, &alarm->verdict);
}

static void hear_word(struct alarm *alarm, double grace)
{
    alarm->heard++;
    if (!alarm->decided && (grace >= 0 || alarm->heard == alarm->team->size)) {
        alarm->grace = grace;
        post_verdict(alarm);
    }
}

static void listen_for_news(void *context)
{
    struct alarm *alarm = context;
    double word = 0;
    while (team_leads(alarm->team) && team_collect(alarm->team, TAG_ALARM, &word, sizeof word))
        hear_word(alarm, word);

    int done = 0;
    if (alarm->decided)
        MPI_Test(&alarm->verdict, &done, MPI_STATUS_IGNORE);
    /* The leader knows the verdict while the broadcast is still under way. */
    if (alarm->decided && (done || team_leads(alarm->team)) && alarm->grace >= 0 &&
        !alarm->heeded) {
        alarm->heeded = true;
        pulse_set_deadline(seconds_now() + alarm->grace);
    }
}

void alarm_arm(struct alarm *alarm, const struct team *team)
{
    *alarm = (struct alarm){.team = team, .listener = {listen_for_news, alarm, NULL}};
    if (!team_leads(team))
        post_verdict(alarm);
    pulse_add_listener(&alarm->listener);
}

void alarm_raise(struct alarm *alarm, double grace)
{
    if (alarm->has_spoken)
        return;
    alarm->has_spoken = true;
    if (team_leads(alarm->team))
        hear_word(alarm, grace);
    else
        team_tell_leader(alarm->team, TAG_ALARM, &grace, sizeof grace);
}

void alarm_disarm(struct alarm *alarm, struct error *error)
{
    alarm_raise(alarm, ALL_WELL);
    while (team_leads(alarm->team) && alarm->heard < alarm->team->size)
        team_doze();
    pulse_remove_listener(&alarm->listener);
    team_wait(&alarm->verdict);
    pulse_set_deadline(0);
    if (error->status == STATUS_CALLED_OFF)
        error->status = STATUS_OK;
}
