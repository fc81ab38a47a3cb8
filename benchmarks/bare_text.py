"""The plain scikit-learn script that `benchmarks.text` times the pipeline against."""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import jaccard_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


def main(path: str) -> None:
    rows = pd.read_csv(path)
    Y = MultiLabelBinarizer().fit_transform(rows.tags.str.split(";"))
    train, test, Y_train, Y_test = train_test_split(rows.text, Y, train_size=0.8, random_state=1)
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = OneVsRestClassifier(LinearSVC()).fit(words.fit_transform(train), Y_train)
    print(jaccard_score(Y_test, model.predict(words.transform(test)), average="samples"))


if __name__ == "__main__":
    main(sys.argv[1])
