//! What belongs together and what stays apart: splits, sets of questions, tasks and videos.

use trocar::import::{Level, Opened};

use super::{Desk, assert_says, dropped};
use crate::made::write;

#[test]
fn a_split_has_one_name_however_it_is_spelled() {
    let rows = "a.jpg,Q?,x,Training\nb.jpg,Q?,x,validation\nc.jpg,Q?,x,testing\nd.jpg,Q?,x,dev\ne.jpg,Q?,x,test2\n";
    let library = dropped(&[("q.csv", &format!("image,question,answer,split\n{rows}"))]).library;
    let sets: Vec<&str> = library.bundles[0].pairs.iter().map(|item| &*item.set).collect();
    assert_eq!(sets, ["train", "val", "test", "dev", "test2"]);

    let votes = [("ward.csv", "image,c1,split\na.png,1,Validation\n"), ("ward_training.csv", "image,c1\nb.png,0\n")];
    let library = dropped(&votes).library;
    let sets: Vec<&str> = library.bundles[0].cvs.iter().map(|item| &*item.set).collect();
    assert_eq!(sets, ["val", "train"]);
}

#[test]
fn the_labels_of_every_split_stay() {
    let table = |last: &str| format!("file_name,structure\na.jpg,Dura\nb.jpg,Skull\nc.jpg,Scalp\nd.jpg,{last}\n");
    let sizes = |opened: &Opened| {
        ["train", "test"].map(|set| opened.library.bundles[0].choices.iter().filter(|item| item.set == set).count())
    };
    let mut desk = Desk::new(&[]);
    let folder = desk.folder.path().join("heads");
    write(&folder, "train/metadata.csv", table("Falx"));
    write(&folder, "test/metadata.csv", table("Falx"));
    assert_eq!(sizes(&desk.open(std::slice::from_ref(&folder))), [4, 4]);

    write(&folder, "test/metadata.csv", table("Pons"));
    let corrected = desk.open(&[folder]);
    assert_eq!(sizes(&corrected), [4, 4]);
    assert_says(&corrected, Level::Warning, "it replaces 1 question");
}

#[test]
fn a_split_s_file_that_names_its_set_leaves_the_other_splits_alone() {
    let mut desk = Desk::new(&[]);
    let folder = desk.folder.path().join("heads");
    for split in ["train", "test"] {
        write(
            &folder,
            &format!("{split}/metadata.csv"),
            format!("file_name,question,answer,split\na.jpg,Q?,x,{split}\n"),
        );
    }
    let sets = desk.open(&[folder]).library.bundles[0].pair_sets();
    assert_eq!(sets, [("test".to_owned(), 1), ("train".to_owned(), 1)]);
}
