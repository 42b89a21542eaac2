//! Durations and times as people write them.

use std::time::Duration;

use loopx_generated::support::{duration_text, parse_duration, parse_time};

#[test]
fn durations() {
    let half_an_hour = ["1800", " 1800.0 ", "1800s", "30m", "30 minutes", "30 MIN", "PT30M", "pt30m", "0.5h", "0H30M"];
    for text in half_an_hour {
        assert_eq!(parse_duration(text), Ok(Duration::from_secs(1800)), "{text}");
    }
    assert_eq!(parse_duration("2 weeks").map(duration_text).as_deref(), Ok("14d"));
    assert_eq!(parse_duration("0.25").map(duration_text).as_deref(), Ok("250ms"));
    let refused = [
        ("30M", "ambiguous"),
        ("2 months", "ambiguous"),
        ("P1M", "ambiguous"),
        ("-5", "negative"),
        ("-5m", "negative"),
        ("5m ago", "negative"),
        ("1e300", "at most"),
        ("NaN", "such as"),
        ("", "such as"),
        ("soon", "such as"),
    ];
    for (text, cause) in refused {
        assert!(parse_duration(text).is_err_and(|error| error.contains(cause)), "{text}: {:?}", parse_duration(text));
    }
}

#[test]
fn a_written_duration_reads_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let duration = Duration::from_millis(random.u64(..1 << 40) >> random.u32(..41));
        assert_eq!(parse_duration(&duration_text(duration)), Ok(duration));
    }
}

#[test]
fn times() {
    let spellings = [
        "2027-01-02T09:30:00Z",
        "2027-01-02t09:30:00.000z",
        "2027-01-02 09:30",
        "2027-01-02 09:30:00 UTC",
        "2027-01-02T10:30+0100",
        "2027-01-02 10:30:00 +01:00",
        "2027-01-02 09:30:00 +0000 UTC",
        "2027-01-02T10:30:00+01:00[Europe/Paris]",
        "2027/01/02 09:30",
        "20270102T093000Z",
        "Sat, 02 Jan 2027 09:30:00 GMT",
        "2 jan 2027 04:30 -0500",
    ];
    for text in spellings {
        assert_eq!(parse_time(text).map(|time| time.to_string()).as_deref(), Ok("2027-01-02T09:30:00Z"), "{text}");
    }
    assert_eq!(parse_time("2027-01-02").unwrap().to_string(), "2027-01-02T00:00:00Z");
    for text in ["01/02/2027", "1.2.2027"] {
        assert!(parse_time(text).unwrap_err().contains("ambiguous"), "{text}");
    }
    for text in ["", "2027-02-30", "tomorrow", "2027-01-02T09:30[Europe/Paris]", "2027-01-02 09:30 EST", "é027-01-02"]
    {
        assert!(parse_time(text).unwrap_err().contains("must be a date"), "{text}");
    }
}
