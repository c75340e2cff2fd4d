/* Raw development to radiance, on every device. */
#include "unit.h"

#include <math.h>

enum { SIDE = 8, WHITE = 65535 };

static WeftError error;
static WeftDevice *device;

static WeftSensor sensor_with(double red, double green, double blue) {
    WeftSensor sensor;
    weft_sensor_defaults(&sensor, sizeof sensor);
    sensor.gains[0] = red;
    sensor.gains[1] = sensor.gains[2] = green;
    sensor.gains[3] = blue;
    return sensor;
}

/* Films a plain field of light with a sensor whose least gain is 1, and develops it to radiance. */
static void develop(const WeftSensor *sensor, const double light[3], double made[3]) {
    uint16_t samples[SIDE][SIDE], result[SIDE * SIDE * 3];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            samples[y][x] = (uint16_t)lround(
                WHITE * fmin(light[x % 2 + y % 2] / sensor->gains[y % 2 * 2 + x % 2], 1));
    const WeftImage source = {.format = WEFT_FORMAT_BAYER_RGGB16,
                              .width = SIDE,
                              .height = SIDE,
                              .planes = {{samples, 0, sizeof samples[0]}}};
    const WeftImage target = {.format = WEFT_FORMAT_RGB48,
                              .width = SIDE,
                              .height = SIDE,
                              .color.transfer = WEFT_TRANSFER_RADIANCE,
                              .planes = {{result, 0, sizeof result / SIDE}}};
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.sensor = sensor;
    assert_ok(weft_demosaic(device, &source, &target, &params, &error));
    for (int colour = 0; colour < 3; colour++)
        made[colour] = pow(result[colour] / 8192.0, 6);
}

static void assert_near(double made, double wanted) {
    if (!(fabs(made - wanted) <= 0.002 * wanted + 0.0001))
        fail_msg("%g, not %g", made, wanted);
}

static void white_light_stays_neutral_until_the_last_colour_clips(void **state) {
    (void)state;
    const WeftSensor sensors[] = {sensor_with(2.2, 1, 1.5), sensor_with(1, 1.2, 2.2)};
    for (int index = 0; index < 2; index++)
        for (int step = -40; step <= 10; step++) {
            const double level = exp2(step / 4.0);
            double made[3];
            develop(&sensors[index], (double[]){level, level, level}, made);
            for (int colour = 0; colour < 3; colour++)
                assert_near(made[colour], fmin(level, 2.2));
        }
}

static void what_the_gains_and_the_matrix_lift_is_kept(void **state) {
    (void)state;
    WeftSensor sensor = sensor_with(2.2, 1, 1.5);
    sensor.matrix[0][0] = 1.5;
    sensor.matrix[0][1] = sensor.matrix[2][1] = -0.5;
    double made[3];
    develop(&sensor, (double[]){2, 0.6, 0.1}, made);
    assert_near(made[0], 2.7);
    assert_near(made[1], 0.6);
    assert_true(made[2] == 0);
}

static void a_sky_turns_from_blue_to_white_with_no_step(void **state) {
    (void)state;
    const WeftSensor sensor = sensor_with(2.2, 1, 1.5);
    double before[3] = {0.3, 0.5, 0.8}, made[3];
    for (int step = 50; step < 400; step++) {
        develop(&sensor, (double[]){0.006 * step, 0.01 * step, 0.016 * step}, made);
        assert_true(made[0] <= made[1] * 1.002 && made[1] <= made[2] * 1.002);
        for (int colour = 0; colour < 3; colour++) {
            assert_true(made[colour] > before[colour] - 0.004);
            assert_true(made[colour] < before[colour] + 0.035);
            before[colour] = made[colour];
        }
    }
    assert_near(made[1], 2.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_light_stays_neutral_until_the_last_colour_clips),
        cmocka_unit_test(what_the_gains_and_the_matrix_lift_is_kept),
        cmocka_unit_test(a_sky_turns_from_blue_to_white_with_no_step),
    };
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    return failed;
}
