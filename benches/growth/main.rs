//! Measures how the tool's CPU time and peak memory grow when an awkward input grows tenfold.
//!
//! `cargo bench --bench growth -- WORD...` keeps the rows whose shape or job holds each word. `OPSMITH_TOOL` names
//! another build to measure. It needs a Unix shell.

mod jobs;
mod shapes;
mod source;
mod tool;

use std::process::ExitCode;

use jobs::Job;
use shapes::Shape;
use tool::{Cost, Ending, Folder};

/// Caches and doubling vectors can make linear work grow by well over 10. Quadratic work grows by 100.
const MOST_GROWTH: f64 = 30.0;

/// Growth above this is measured again, in case another process was to blame.
const DOUBTFUL_GROWTH: f64 = 15.0;
const REPEATS: usize = 2;

/// Smaller differences are noise.
const LEAST_SECONDS: f64 = 0.003;
const LEAST_MEBIBYTES: f64 = 1.0;

/// What one job costs on one shape, at each size.
struct Row {
    job: &'static str,
    /// What the job costs on next to nothing. Left in, it would hide growth.
    fixed: Cost,
    small: Cost,
    large: Cost,
}

fn main() -> ExitCode {
    // `cargo test --benches` runs this too, but without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{:20} {:22} {:>7} {:>6} {:>6} {:>6}", "Shape", "Job", "CPU s", "Growth", "MiB", "Growth");
    let measured: Vec<(&Shape, Vec<Row>)> = shapes::all().map(|shape| (shape, measure(shape, &words))).collect();

    println!("\n| Shape | Size | Time | Worst job | Memory | Worst job |\n|---|---|---|---|---|---|");
    for (shape, rows) in &measured {
        let worst = |growth: fn(&Row) -> f64| {
            let row = rows.iter().max_by(|left, right| growth(left).total_cmp(&growth(right)))?;
            Some(format!("{:.0} | {}", growth(row), row.job))
        };
        if let Some((time, memory)) = worst(Row::time_growth).zip(worst(Row::memory_growth)) {
            println!("| {} | {} | {time} | {memory} |", shape.name, shape.size);
        }
    }
    let failures = measured.iter().flat_map(|(_, rows)| rows).filter(|row| row.failure().is_some()).count();
    if failures > 0 {
        eprintln!("error: {failures} jobs were killed, or grew more than {MOST_GROWTH} times");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn measure(shape: &Shape, words: &[String]) -> Vec<Row> {
    let is_chosen = |job: &&Job| words.iter().all(|word| shape.name.contains(word) || job.name.contains(word));
    let jobs: Vec<&Job> = shape.jobs.iter().copied().flatten().filter(is_chosen).collect();
    if jobs.is_empty() {
        return Vec::new();
    }
    let [tiny, small, large] = [2, shape.size / 10, shape.size].map(|size| Folder::with_inputs(shape, size));
    let mut rows = Vec::new();
    for job in jobs {
        let mut row = Row { job: job.name, fixed: tiny.run(job), small: small.run(job), large: large.run(job) };
        for _ in 0..REPEATS {
            if row.time_growth() > DOUBTFUL_GROWTH && row.large.seconds < 2.0 {
                (row.fixed, row.large) = (row.fixed.least(tiny.run(job)), row.large.least(large.run(job)));
            }
        }
        row.print(shape);
        rows.push(row);
    }
    rows
}

impl Row {
    fn time_growth(&self) -> f64 {
        (self.large.seconds - self.fixed.seconds) / (self.small.seconds - self.fixed.seconds).max(LEAST_SECONDS)
    }

    fn memory_growth(&self) -> f64 {
        let fixed = self.fixed.mebibytes;
        (self.large.mebibytes - fixed) / (self.small.mebibytes - fixed).max(LEAST_MEBIBYTES)
    }

    fn failure(&self) -> Option<&'static str> {
        if self.small.ending == Ending::Killed || self.large.ending == Ending::Killed {
            Some("KILLED")
        } else {
            (self.time_growth().max(self.memory_growth()) > MOST_GROWTH).then_some("TOO STEEP")
        }
    }

    fn print(&self, shape: &Shape) {
        let Cost { seconds, mebibytes, ending } = &self.large;
        let (time, memory) = (self.time_growth(), self.memory_growth());
        let remark = self.failure().unwrap_or(if let Ending::Refused(reason) = ending { reason } else { "" });
        println!("{:20} {:22} {seconds:7.3} {time:6.1} {mebibytes:6.0} {memory:6.1}  {remark}", shape.name, self.job);
    }
}
