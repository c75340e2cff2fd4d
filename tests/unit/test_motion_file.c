/* Motion files, as loggers write them and as spreadsheets save them. */
#include "job/motion_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static WeftStatus parse(const char *text, MotionFile *file, WeftError *error) {
    char *copy = strdup(text);
    const WeftStatus status = motion_file_parse(copy, strlen(text), file, error);
    free(copy);
    return status;
}

static void assert_reading(WeftReading reading, double time, double x, double y, double z) {
    assert_float_equal(reading.time, time, 1e-6);
    assert_float_equal(reading.value[0], x, 1e-6);
    assert_float_equal(reading.value[1], y, 1e-6);
    assert_float_equal(reading.value[2], z, 1e-6);
}

static void plain_csv(void **state) {
    static const char *const texts[] = {
        "t,gx,gy,gz\n-0.5,1,2,3\n0.5,4,5,6\n",
        "\xEF\xBB\xBFT;GX;GY;GZ\r\n0,5;4;5;6\r\n-0,5;0;2;3\r\n-0,5;2;2;3\r\n;;;\r\n",
    };
    (void)state;
    for (int index = 0; index < 2; index++) {
        MotionFile file;
        assert_int_equal(parse(texts[index], &file, NULL), WEFT_OK);
        assert_true(file.is_in_rig_axes);
        assert_int_equal(file.telemetry.rate_count, 2);
        assert_int_equal(file.telemetry.force_count, 0);
        assert_reading(file.telemetry.rates[0], -0.5, 1, 2, 3);
        assert_reading(file.telemetry.rates[1], 0.5, 4, 5, 6);
        motion_file_free(&file);
    }
}

static void gcsv(void **state) {
    static const char *const texts[] = {
        "GYROFLOW IMU LOG\nversion,1.3\nnote,it's \"mine\norientation,YxZ\ngscale,0.5\nascale,0.1\n"
        "frame_readout_time,15.5\nframe_readout_direction,2\n"
        "t,gx,gy,gz,ax,ay,az,mx,my,mz\n0,2,4,6,0,10,0,1,1,1\n4,0,0,0,,,,,,\n",
        "\xEF\xBB\xBF\"CAMERA IMU "
        "LOG\";;\r\n\"orientation\";\"YxZ\";\r\ntscale;0,002;\r\ngscale;5E-01\r\n"
        "ascale;0,1\r\nframe_readout_time;15,5\r\nframe_readout_direction;2\r\n"
        "t;gx;gy;gz;ax;ay;az\r\n0;2;4;6;0;10;0\r\n2;0;0;0;;;\r\n",
    };
    (void)state;
    for (int index = 0; index < 2; index++) {
        MotionFile file;
        assert_int_equal(parse(texts[index], &file, NULL), WEFT_OK);
        assert_false(file.is_in_rig_axes);
        assert_reading(file.telemetry.rates[0], 0, 1, -2, -3);
        assert_reading(file.telemetry.rates[1], 0.004, 0, 0, 0);
        assert_int_equal(file.telemetry.force_count, 1);
        assert_reading(file.telemetry.forces[0], 0, 0, -9.81, 0);
        assert_float_equal(file.telemetry.readout_time, 0.0155, 1e-6);
        assert_int_equal(file.telemetry.readout, WEFT_READOUT_RIGHTWARDS);
        motion_file_free(&file);
    }
}

static void refusals(void **state) {
    static const char *const cases[][2] = {
        {"t,gx,gy\n0,1,2\n", "\"gz\""},
        {"t,gx,gy,gz,ax\n0,1,2,3,4\n", "line 2: it has no ay"},
        {"t,gx,gy,gz\n0,1,2,3\n0,1,2,3\n", "two different times"},
        {"t,gx,gy,gz\n0,1,2,30000\n", "radians a second"},
        {"GYROFLOW IMU LOG\norientation,XYZ\n", "no heading"},
        {"GYROFLOW IMU LOG\nt,gx,gy,gz\n", "gives its axes"},
        {"GYROFLOW IMU LOG\norientation,XxZ\nt,gx,gy,gz\n", "\"XxZ\""},
        {"GYROFLOW IMU LOG\norientation,XYZ\ngscale,0\nt,gx,gy,gz\n", "gscale"},
        {"GYROFLOW IMU LOG\norientation,XYZ\nt,gx,gy,gz\n0,1,2,x\n", "line 4: gz"},
    };
    (void)state;
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        MotionFile file;
        WeftError error;
        assert_int_equal(parse(cases[index][0], &file, &error), WEFT_ERROR_DATA);
        assert_non_null(strstr(error.message, cases[index][1]));
        motion_file_free(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_csv), cmocka_unit_test(gcsv),
                                       cmocka_unit_test(refusals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
