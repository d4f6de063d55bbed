//! What belongs together and what stays apart: splits, sets of questions, tasks and videos.

use super::dropped;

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
