//! Records in memory equal those in an output directory.

use refugium_runner::recorded_run::RecordedRun;
use refugium_runner::source::Source;
use refugium_scenario::resources::Draw;

use crate::support::*;

#[test]
fn a_recorded_run_has_the_rows_and_reports_of_a_job_across_serialisation() {
    let scenario = format!("{ANIMALS}[[events]]\ntick = 4321\nkill = 0.5\n");
    let (on_disk, in_memory) = (Fixture::new(), Fixture::new());
    let job = on_disk.build_job(&scenario, 20_500, |_| {});
    finish_job(&job);

    let snapshot = Source::open(&job.source, &in_memory.get_bank()).unwrap().start_run(Draw::Bank).unwrap();
    let mut recorded = RecordedRun::new(snapshot, None).unwrap();
    for tick in [777, 10_000, 20_500] {
        while recorded.advance(tick).unwrap() {}
        recorded = RecordedRun::from_bytes(&recorded.to_bytes()).unwrap();
    }
    let reader = on_disk.open_reader();
    assert_eq!(recorded.list_rows(|tables| &tables.abundance), reader.read_abundance().unwrap());
    assert_eq!(recorded.list_rows(|tables| &tables.clades), reader.read_clades().unwrap());
    assert_eq!(recorded.list_rows(|tables| &tables.events), reader.read_events().unwrap());
    assert_eq!(recorded.list_rows(|tables| &tables.resolution), reader.read_resolution().unwrap());
    let mut phylogeny = recorded.list_rows(|tables| &tables.phylogeny);
    phylogeny.sort_by_key(|row| row.id);
    assert_eq!(phylogeny, reader.read_phylogeny().unwrap());
    recorded.report_to(&in_memory.get_bank()).unwrap();
    assert_eq!(in_memory.export_bank(), on_disk.export_bank());
}
