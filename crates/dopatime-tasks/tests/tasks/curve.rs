use dopatime_tasks::curve::{falls_through, peak_time, rises_through};

#[test]
fn landmarks_of_a_triangle() {
    let curve = [(1.0, 0.0), (2.0, 0.4), (3.0, 0.8), (4.0, 0.4), (5.0, 0.0)];
    assert_eq!(peak_time(&curve), Some(3.0));
    assert_eq!((rises_through(&curve, 0.2), falls_through(&curve, 0.2)), (Some(1.5), Some(4.5)));
    assert_eq!((rises_through(&curve, 0.9), peak_time(&curve[..1])), (None, None));
}
