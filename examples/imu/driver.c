/* A sensor's driver in C, which writes each reading straight into a loan. */

#include <stdio.h>

#include "imu.h"

static floe_status publish_reading(floe_publisher* out, int64_t time) {
    floe_loan loan;
    floe_status status = floe_publisher_loan(out, sizeof(Imu), &loan);
    if (status != FLOE_OK) return status;
    Imu* imu = loan.data;
    *imu = (Imu){.time = time, .acceleration = {0.0F, 0.0F, 9.81F}};
    status = FLOE_SET_FIXED_STRING(imu->frame, "chassis");
    if (status == FLOE_OK) status = floe_publish(out, &loan);
    floe_discard(&loan); /* It does nothing once the loan is published. */
    return status;
}

int main(void) {
    floe_participant* self = NULL;
    floe_publisher* out = NULL;
    floe_status status = floe_join("imu-driver", NULL, &self);
    if (status == FLOE_OK) status = floe_publisher_open(self, "imu", &imu_type, NULL, &out);
    if (status == FLOE_OK) status = floe_wait_for_subscribers(out, 1, FLOE_SECONDS(10));
    for (int64_t time = 1; time <= 3 && status == FLOE_OK; ++time) {
        status = publish_reading(out, time);
    }
    if (status != FLOE_OK) fprintf(stderr, "%s\n", floe_error_message());
    floe_close(out);
    floe_close(self);
    return status != FLOE_OK;
}
