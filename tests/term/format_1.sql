BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('a8e85a08f9744cd18284bb721805ab7c','judged','2021-02-01 12:00:00.000000','mlp');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('e89a061a52844a148025f83678afdb67','test_double','684a43c6f70f49f6aea9bd1f30cb77d4','GradeCell');
INSERT INTO "base_cell" VALUES('5b900957f887499eb58861fe949cc35a','test_total','684a43c6f70f49f6aea9bd1f30cb77d4','GradeCell');
INSERT INTO "base_cell" VALUES('cfc7b5cd9b3f4b6eb2311c3b93cf99e2','test_centre','684a43c6f70f49f6aea9bd1f30cb77d4','GradeCell');
INSERT INTO "base_cell" VALUES('b7361689ca764f2d9d65a116165c201a','test_colour','684a43c6f70f49f6aea9bd1f30cb77d4','GradeCell');
INSERT INTO "base_cell" VALUES('c3eab36e0d37439cb7f63f259801b08b','double','684a43c6f70f49f6aea9bd1f30cb77d4','SolutionCell');
INSERT INTO "base_cell" VALUES('e25958935a0f46e8a143e5d1e706fe2b','total','684a43c6f70f49f6aea9bd1f30cb77d4','SolutionCell');
INSERT INTO "base_cell" VALUES('8e4f520c786c4a36bc50a70e42ee9661','centre','684a43c6f70f49f6aea9bd1f30cb77d4','SolutionCell');
INSERT INTO "base_cell" VALUES('af0d11b5cb594b10bb413beb4bc02a8d','colour','684a43c6f70f49f6aea9bd1f30cb77d4','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('b85a94a7922b41cf9f952f70a11c8232','35f30664f04b4f71b88d5d5a72817d68','c3eab36e0d37439cb7f63f259801b08b',NULL,NULL);
INSERT INTO "comment" VALUES('2cc15458ac094327be7eb56feb41d555','35f30664f04b4f71b88d5d5a72817d68','e25958935a0f46e8a143e5d1e706fe2b',NULL,NULL);
INSERT INTO "comment" VALUES('d8af4e14c7e74604a7a6ad8db9d224f9','35f30664f04b4f71b88d5d5a72817d68','8e4f520c786c4a36bc50a70e42ee9661',NULL,NULL);
INSERT INTO "comment" VALUES('f9cef554eb454fbeab4b9dc95fde296b','35f30664f04b4f71b88d5d5a72817d68','af0d11b5cb594b10bb413beb4bc02a8d',NULL,NULL);
INSERT INTO "comment" VALUES('d72fc9e11b6f4cf8b1044b681cb1aab1','2f600678d6f04c6889cb54d55496c538','c3eab36e0d37439cb7f63f259801b08b',NULL,NULL);
INSERT INTO "comment" VALUES('9eebbce695cd480a9a95a9b9d4ce54b9','2f600678d6f04c6889cb54d55496c538','e25958935a0f46e8a143e5d1e706fe2b',NULL,'Nearly there.');
INSERT INTO "comment" VALUES('83df1fbc6b974fe6908533e9464766af','2f600678d6f04c6889cb54d55496c538','8e4f520c786c4a36bc50a70e42ee9661',NULL,NULL);
INSERT INTO "comment" VALUES('3f642e6c10944c40a4d4d28ef09d2b4b','2f600678d6f04c6889cb54d55496c538','af0d11b5cb594b10bb413beb4bc02a8d',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('mlp');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('24e35186979144f28c93470171d0601d','35f30664f04b4f71b88d5d5a72817d68','e89a061a52844a148025f83678afdb67',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('2d0a78a51d7649c49db70ad2fe00cf82','35f30664f04b4f71b88d5d5a72817d68','5b900957f887499eb58861fe949cc35a',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('5acb15e9420548dcaeaed5fcf5c00899','35f30664f04b4f71b88d5d5a72817d68','cfc7b5cd9b3f4b6eb2311c3b93cf99e2',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('4b21686ad81849e2b8b49128a3f1f156','35f30664f04b4f71b88d5d5a72817d68','b7361689ca764f2d9d65a116165c201a',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('e0f1fc976d3a4be5b373a53d68c920d3','2f600678d6f04c6889cb54d55496c538','e89a061a52844a148025f83678afdb67',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a4a7900927a7461887da65e675405a23','2f600678d6f04c6889cb54d55496c538','5b900957f887499eb58861fe949cc35a',0.0,1.5,NULL,0);
INSERT INTO "grade" VALUES('3656ffdd210f42fbb2705ec107021080','2f600678d6f04c6889cb54d55496c538','cfc7b5cd9b3f4b6eb2311c3b93cf99e2',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7d44efac92084f25b28c813c23dd2b2b','2f600678d6f04c6889cb54d55496c538','b7361689ca764f2d9d65a116165c201a',1.0,NULL,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('e89a061a52844a148025f83678afdb67',2.0,'code');
INSERT INTO "grade_cells" VALUES('5b900957f887499eb58861fe949cc35a',2.0,'code');
INSERT INTO "grade_cells" VALUES('cfc7b5cd9b3f4b6eb2311c3b93cf99e2',2.0,'code');
INSERT INTO "grade_cells" VALUES('b7361689ca764f2d9d65a116165c201a',1.0,'code');
CREATE TABLE grader_extension (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	extension DATETIME, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "grader_extension" VALUES('judged','cy','1970-01-02 12:00:00.000000');
CREATE TABLE grader_format (
	version INTEGER NOT NULL
);
INSERT INTO "grader_format" VALUES(1);
CREATE TABLE grader_history (
	id INTEGER NOT NULL, 
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	at DATETIME, 
	reason TEXT, 
	attempt INTEGER, 
	score FLOAT, 
	penalty FLOAT, 
	marks TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "grader_history" VALUES(1,'judged','bo','2027-01-02 10:17:12.360909','first grading',1,NULL,0.0,'{"judged": {"test_double": null, "test_total": null, "test_centre": null, "test_colour": null}}');
INSERT INTO "grader_history" VALUES(2,'judged','ada','2027-01-02 10:17:12.361138','first grading',1,5.0,0.0,'{"judged": {"test_double": 2.0, "test_total": 0.0, "test_centre": 2.0, "test_colour": 1.0}}');
INSERT INTO "grader_history" VALUES(3,'judged','ada','2027-01-02 10:17:12.407371','late penalty changed',1,5.0,1.4,'{"judged": {"test_double": 2.0, "test_total": 0.0, "test_centre": 2.0, "test_colour": 1.0}}');
INSERT INTO "grader_history" VALUES(4,'judged','ada','2027-01-02 10:17:13.111648','late penalty changed',1,5.0,0.7,'{"judged": {"test_double": 2.0, "test_total": 0.0, "test_centre": 2.0, "test_colour": 1.0}}');
INSERT INTO "grader_history" VALUES(5,'judged','ada','2027-01-02 10:17:13.745716','marked by hand',1,6.5,0.7,'{"judged": {"test_double": 2.0, "test_total": 1.5, "test_centre": 2.0, "test_colour": 1.0}}');
CREATE TABLE grader_record (
	submission VARCHAR(32) NOT NULL, 
	stamp VARCHAR(32), 
	content VARCHAR(32), 
	version VARCHAR(32), 
	attempt INTEGER, 
	attempt_note TEXT, 
	digest VARCHAR(32), 
	attention TEXT, 
	logged TEXT, 
	page VARCHAR(32), 
	PRIMARY KEY (submission)
);
INSERT INTO "grader_record" VALUES('5b61d673fde94112b65ec3972df3d85b','a0b65cb17acedcabbb9aaddd85499a1b','379d69a835c9ff4141852fe910fe4fcb','1b3e36971644585de37893a971d11e84',1,'','510d000e7bd364fa67a36b2022e966a0','{"judged": ["judged.ipynb is not valid JSON: it may be truncated or damaged (Expecting property name enclosed in double quotes: line 1 column 2 (char 1)).", []]}','0.000000? 0.000000','6d47a079461ea2fee73378c4d0de85cc');
INSERT INTO "grader_record" VALUES('e475203453da4a14abbfdba2cd5035fb','505a73bff4dbc5ddbe838f5db6cb47e7','4f71dd4bf2407609eaf0dbbc28978b18','1b3e36971644585de37893a971d11e84',1,'','0f0baf7722b1846eed1b64c3f369c10e',NULL,'6.500000 0.700000','be7e48a3015a605c06279675e1613cd5');
CREATE TABLE grader_results (
	submission VARCHAR(32) NOT NULL, 
	notebooks TEXT(16777215), 
	PRIMARY KEY (submission)
);
INSERT INTO "grader_results" VALUES('5b61d673fde94112b65ec3972df3d85b','{"judged": {"scores": {"test_double": null, "test_total": null, "test_centre": null, "test_colour": null}, "verdicts": {}, "answers": {}, "notes": [], "attention": [], "problem": "judged.ipynb is not valid JSON: it may be truncated or damaged (Expecting property name enclosed in double quotes: line 1 column 2 (char 1))."}}');
INSERT INTO "grader_results" VALUES('e475203453da4a14abbfdba2cd5035fb','{"judged": {"scores": {"test_double": 2.0, "test_total": 0.0, "test_centre": 2.0, "test_colour": 1.0}, "verdicts": {"test_double": {"earned": 2.0, "possible": 2.0, "passed": ["values"], "failed": [], "detail": "", "mistake": "", "hint": "", "held": false, "notice": "", "wrong_options": [], "attention": ""}, "test_total": {"earned": 0.0, "possible": 2.0, "passed": [], "failed": ["values"], "detail": "Smallest failing input:  x = [0, -1]\nexpected  -1\nyours     -0.5", "mistake": "You take the mean.", "hint": "A total grows with the length.", "held": false, "notice": "", "wrong_options": [], "attention": ""}, "test_centre": {"earned": 2.0, "possible": 2.0, "passed": ["values"], "failed": [], "detail": "", "mistake": "", "hint": "", "held": false, "notice": "", "wrong_options": [], "attention": ""}, "test_colour": {"earned": 1.0, "possible": 1.0, "passed": [], "failed": [], "detail": "", "mistake": "", "hint": "", "held": true, "notice": "", "wrong_options": [], "attention": ""}}, "answers": {"double": "9b69bc4f61dc218eb162f4075000fa5e", "test_double": "328ebf6c0a454bf8c1482f4836c25f6b", "total": "41745bec58d1cc8116f7f58e45e76947", "test_total": "10037b9fcdce93aa14cdc947ae2aa932", "centre": "7a5d2a98ccb0ad3f659d1cca8e6af175", "test_centre": "ffe41cf32a805c4ae9c6d4c9a14a6cd3", "colour": "6c56202c537e87d64cf9b7b9aa4c653d", "test_colour": "c2d939ccbc6b9fd07bfb4b07d3fe827c"}, "notes": [], "attention": [], "problem": ""}}');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('684a43c6f70f49f6aea9bd1f30cb77d4','judged','a8e85a08f9744cd18284bb721805ab7c','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('c3eab36e0d37439cb7f63f259801b08b');
INSERT INTO "solution_cells" VALUES('e25958935a0f46e8a143e5d1e706fe2b');
INSERT INTO "solution_cells" VALUES('8e4f520c786c4a36bc50a70e42ee9661');
INSERT INTO "solution_cells" VALUES('af0d11b5cb594b10bb413beb4bc02a8d');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('45a8b9d309ff45949be2979d7aa7ac6d','setup','code',1,'import numpy as np','349b3297aacb5fd09d22117940a10469','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('f55b657204cf432db85c24b919163173','double','code',0,'def double(x):
    # YOUR CODE HERE
    raise NotImplementedError()','c057dcaa0110547c0d8860f1f6bbe486','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('0c59854ea55e4b78b06ff7d96b99882c','test_double','code',1,'assert callable(double)
### BEGIN HIDDEN TESTS
from grader import check

check("judged", "double")
### END HIDDEN TESTS','064c0c2a8fc0df9de4754d200b59c901','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('fb134ed23b9040fab19fe3e5261c028b','total','code',0,'def total(x):
    # YOUR CODE HERE
    raise NotImplementedError()','623d2e3bac2ba8f5f2ac7ae716bfdc25','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('00a2dc9aa70042a59c0b6cfbe8328784','test_total','code',1,'assert callable(total)
### BEGIN HIDDEN TESTS
from grader import check

check("judged", "total")
### END HIDDEN TESTS','1d6061164658d4ec95f5f108bc2b2864','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('e4b522c3b0944198a8e97b1197bce8d8','centre','code',0,'def centre(x):
    # YOUR CODE HERE
    raise NotImplementedError()','30d391f6f8d2c8c3bc156689d5d43457','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('03e6124c173b4f2986c4566c45ea25bf','test_centre','code',1,'assert callable(centre)
### BEGIN HIDDEN TESTS
from grader import check

check("judged", "centre")
### END HIDDEN TESTS','8cb3a43717f9d6d8084fecbc15376177','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('3bb336bfd9814686ae0c52c90e8fb616','colour','code',0,'colour = ...','99a09e6ea56cbd3f877925696d8a01a1','684a43c6f70f49f6aea9bd1f30cb77d4');
INSERT INTO "source_cell" VALUES('fc55952e2f584fbd8ae0da598e9a3434','test_colour','code',1,'assert colour != ...
### BEGIN HIDDEN TESTS
from grader import check

check("judged", "colour")
### END HIDDEN TESTS','10ca37062fbc2b1bb8c8f92b0381ddd3','684a43c6f70f49f6aea9bd1f30cb77d4');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('ada','Ada','Öz','ada@example.edu','101');
INSERT INTO "student" VALUES('bo','Bo','Li',NULL,NULL);
INSERT INTO "student" VALUES('cy','Cy','Wu',NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('5b61d673fde94112b65ec3972df3d85b','a8e85a08f9744cd18284bb721805ab7c','bo',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('e475203453da4a14abbfdba2cd5035fb','a8e85a08f9744cd18284bb721805ab7c','ada','2021-02-03 11:00:00.000000','1970-01-02 00:00:00.000000');
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('35f30664f04b4f71b88d5d5a72817d68','5b61d673fde94112b65ec3972df3d85b','684a43c6f70f49f6aea9bd1f30cb77d4',1,NULL);
INSERT INTO "submitted_notebook" VALUES('2f600678d6f04c6889cb54d55496c538','e475203453da4a14abbfdba2cd5035fb','684a43c6f70f49f6aea9bd1f30cb77d4',0,0.7);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
