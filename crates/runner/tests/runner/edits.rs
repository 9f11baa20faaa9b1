//! A user's edit to a file of an output directory is never silently lost.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use refugium_runner::job::Observer;
use refugium_simulation::run::Run;

use crate::support::*;

#[test]
fn an_edited_file_is_named_and_nothing_changes() {
    let fixture = Fixture::new();
    let job = with_seasons(fixture.build_job(ANIMALS, 2000, |_| {}), 4);
    interrupt_job(&job, 1, 1000);
    interrupt_job(&job, 3, 1500);
    let names = "scenario.toml seasons/000002.toml seasons/000003.toml summary.json phylogeny.csv stats.csv \
        abundance.csv clades.csv events.csv seasons.csv resolution.csv";
    for name in names.split(' ') {
        let path = fixture.get_path("out").join(name);
        let original = fs::read_to_string(&path).unwrap();
        let without_first_line = original.split_once('\n').unwrap().1;
        for edited in
            [format!("{original}# checked\n"), original.replace('1', "2"), without_first_line.into()]
        {
            fs::write(&path, edited).unwrap();
            let files = fixture.read_output_files();
            for job in [&job, &fixture.build_job_from("out")] {
                expect_error(job, &format!("{name} has been changed"));
            }
            assert_eq!(fixture.read_output_files(), files);
        }
        fs::write(&path, original).unwrap();
    }
    assert_eq!(finish_job(&job).season, 4);
}

struct FileEditor(PathBuf);

impl Observer for FileEditor {
    fn on_progress(&mut self, run: &Run, _season: u64) {
        if run.tick() == 0 {
            fs::write(&self.0, "mine").unwrap();
        }
    }
}

#[test]
fn a_file_that_is_edited_during_the_run_is_kept() {
    let fixture = Fixture::new();
    let mut editor = FileEditor(fixture.get_path("out/phylogeny.csv"));
    fixture.build_job(ANIMALS, 2000, |_| {}).run(&AtomicBool::new(false), &mut editor).unwrap();
    assert_eq!(fs::read_to_string(fixture.get_path("out/previous/1-phylogeny.csv")).unwrap(), "mine");
    assert!(!fixture.open_reader().read_phylogeny().unwrap().is_empty());
}
